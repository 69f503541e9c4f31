hamsafe_test(feedback hamsafe_feedback hamsafe_servers)
add_dependencies(feedback_test hamsafe)
target_sources(feedback_test PRIVATE ${PROJECT_SOURCE_DIR}/cli/mta_lines.cc)
