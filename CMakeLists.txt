cmake_minimum_required(VERSION 3.22)
project(stackshake VERSION 0.1.0 LANGUAGES C CXX ASM
        DESCRIPTION "A fast in-process unwinder, and GC and out-of-memory stress once per stack")

option(STACKSHAKE_TESTS "Build the tests, benchmarks and examples" OFF)
option(STACKSHAKE_WERROR "Treat the product's warnings as errors" OFF)
option(STACKSHAKE_FUZZ "Build the libFuzzer targets (needs clang and STACKSHAKE_TESTS)" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

include(cmake/Targets.cmake)
include(third_party/Dependencies.cmake)

# libstackshake.so has no sources of its own: each folder adds its public part.
add_library(stackshake SHARED)
add_library(stackshake::stackshake ALIAS stackshake)
set_target_properties(stackshake PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
shake_product(stackshake)
target_link_options(stackshake PRIVATE LINKER:-z,now,-z,nodelete,-z,defs)
install(TARGETS stackshake EXPORT stackshake LIBRARY DESTINATION lib INCLUDES DESTINATION include)

add_subdirectory(unwind)
add_subdirectory(runtime)
add_subdirectory(agent)
add_subdirectory(cli)
add_subdirectory(packaging)

if(STACKSHAKE_TESTS)
  enable_testing()
  include(cmake/Smali.cmake)
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
