find_package(GTest REQUIRED)

# hamsafe_test(NAME LIBRARY...): the sources of the calling folder, as the program NAME_test.
function(hamsafe_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name}_test ${sources})
  hamsafe_configure(${name}_test)
  target_compile_definitions(${name}_test PRIVATE HAMSAFE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name}_test PRIVATE hamsafe_support GTest::gmock_main ${ARGN})
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

hamsafe_add_folders()
