# The short form of bench/drills/: every fault once.
add_test(NAME drills COMMAND scripts/servers/isolated postfix --
                             bench/drills/drill ${PROJECT_BINARY_DIR} 1
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
# Postfix and HAProxy are both fetched before the network is cut off.
add_test(NAME unpack_postfix COMMAND scripts/servers/unpack postfix
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME failover COMMAND scripts/sandbox haproxy -- scripts/servers/isolated --
                               bench/drills/failover ${PROJECT_BINARY_DIR}
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(unpack_postfix PROPERTIES FIXTURES_SETUP postfix)
set_tests_properties(failover PROPERTIES FIXTURES_REQUIRED postfix)
set_tests_properties(drills failover PROPERTIES TIMEOUT 600)
add_test(NAME drill_audit COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test-audit $<TARGET_FILE:numbered_mail>)
