# Read by find_package(stackshake). Defines the target stackshake::stackshake.
include("${CMAKE_CURRENT_LIST_DIR}/stackshake-targets.cmake")
