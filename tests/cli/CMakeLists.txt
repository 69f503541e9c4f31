hamsafe_test(cli deps::json)
add_dependencies(cli_test hamsafe)
