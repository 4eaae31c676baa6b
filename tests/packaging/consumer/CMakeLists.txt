# An outside project that uses the library: from GIT_URL if that is set, else an installed one.
cmake_minimum_required(VERSION 3.22)
project(consumer C)

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(stackshake GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(stackshake)
else()
  find_package(stackshake 0.1 REQUIRED)
endif()

add_executable(print_stack print_stack.c)
target_link_libraries(print_stack PRIVATE stackshake::stackshake)
