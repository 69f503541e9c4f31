hamsafe_test(library hamsafe::hamsafe)
add_dependencies(library_test hamsafe)
set_tests_properties(library PROPERTIES LABELS threads)
