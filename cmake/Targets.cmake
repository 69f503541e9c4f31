# How the project's own targets are declared.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

function(hamsafe_configure target)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  # Without fused multiply-adds, a message gets the same score on every processor.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -ffp-contract=off
                         -fno-semantic-interposition $<$<BOOL:${HAMSAFE_WERROR}>:-Werror>)
endfunction()

# hamsafe_folder(NAME LIBRARY...): the sources below the calling folder, as hamsafe_NAME.
function(hamsafe_folder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc *.h)
  add_library(hamsafe_${name} STATIC ${sources})
  set_target_properties(hamsafe_${name} PROPERTIES LINKER_LANGUAGE CXX)
  hamsafe_configure(hamsafe_${name})
  target_link_libraries(hamsafe_${name} PUBLIC ${ARGN})
endfunction()
