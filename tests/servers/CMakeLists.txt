add_subdirectory(harness)
hamsafe_test(servers hamsafe_servers)
add_dependencies(servers_test hamsafe)
