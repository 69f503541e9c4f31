# The short form of bench/drills/: every fault once.
add_test(NAME drills COMMAND scripts/servers/isolated postfix --
                             bench/drills/drill ${PROJECT_BINARY_DIR} 1
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME failover COMMAND scripts/servers/isolated postfix --
                               scripts/sandbox haproxy -- bench/drills/failover ${PROJECT_BINARY_DIR}
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(drills failover PROPERTIES TIMEOUT 600)
add_test(NAME drill_audit COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test-audit $<TARGET_FILE:numbered_mail>)
