# The kinds of target that the product is made of. The build tree is laid out as an installed
# prefix is (bin/, lib/, lib/stackshake/), so that each part finds the others in the same way.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # for dependencies outside the system's folders
add_compile_definitions(_GNU_SOURCE)

# Names the folders of the code that depends on the processor.
set(PROCESSOR ${CMAKE_SYSTEM_PROCESSOR})
if(NOT IS_DIRECTORY ${PROJECT_SOURCE_DIR}/unwind/base/${PROCESSOR} OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  message(FATAL_ERROR "stackshake runs on 64-bit x86_64 and aarch64. This build is for ${PROCESSOR}.")
endif()

# A header of another folder is included by its path from the root. One that depends on the
# processor is included by its name alone.
file(GLOB_RECURSE processor_folders agent/*.h runtime/*.h unwind/*.h)
list(FILTER processor_folders INCLUDE REGEX "/${PROCESSOR}/[^/]*$")
list(TRANSFORM processor_folders REPLACE "/[^/]*$" "")
include_directories(${PROJECT_SOURCE_DIR} ${processor_folders})

add_custom_target(stackshake-layout ALL VERBATIM
  COMMAND sh ${PROJECT_SOURCE_DIR}/cmake/check_layout.sh ${PROJECT_SOURCE_DIR})

# Gives TARGET the product's warnings and visibility.
function(shake_product target)
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden
    CXX_STANDARD 17)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion
    $<$<BOOL:${STACKSHAKE_WERROR}>:-Werror> $<$<CONFIG:>:-O2>)
  target_compile_definitions(${target} PRIVATE STACKSHAKE_VERSION="${PROJECT_VERSION}")
endfunction()

# shake_sources(VARIABLE FOLDER...): all source files of the folders, with those of the processor.
function(shake_sources variable)
  list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE portable)
  list(TRANSFORM ARGN APPEND /${PROCESSOR}/*.[cS] OUTPUT_VARIABLE specific)
  file(GLOB found CONFIGURE_DEPENDS ${portable} ${specific})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# shake_component(NAME SOURCE...): a static library.
function(shake_component name)
  add_library(${name} STATIC ${ARGN})
  shake_product(${name})
endfunction()

# shake_companion(NAME SOURCE...): lib/stackshake/libNAME.so, which is loaded and never linked.
function(shake_companion name)
  add_library(${name} MODULE ${ARGN})
  shake_product(${name})
  set_target_properties(${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/stackshake)
  target_link_options(${name} PRIVATE LINKER:-z,now,-z,nodelete,-z,defs)
  install(TARGETS ${name} LIBRARY DESTINATION lib/stackshake)
endfunction()

# Publishes this folder's include/stackshake/, to users and to components that link NAME.
function(shake_public_headers name)
  add_library(${name} INTERFACE)
  target_include_directories(${name} INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/include)
  target_include_directories(stackshake PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  install(DIRECTORY include/stackshake DESTINATION include)
endfunction()
