cmake_minimum_required(VERSION 3.25)
project(hamsafe VERSION 1.0.0 LANGUAGES C CXX
        DESCRIPTION "Spam filter that keeps a chosen false-positive rate")

option(HAMSAFE_TESTS "Build the tests" OFF)
option(HAMSAFE_BENCH "Build the benchmark programs" OFF)
option(HAMSAFE_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Targets.cmake)
include(cmake/Dependencies.cmake)

foreach(folder tokenizer model feedback trainer conf milter cli)
  add_subdirectory(${folder})
endforeach()

if(HAMSAFE_BENCH)
  add_subdirectory(bench)
endif()
if(HAMSAFE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
