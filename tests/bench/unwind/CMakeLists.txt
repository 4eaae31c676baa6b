# libstackshake.so's unwinder, with one more export. It lies beside that library to find its companion.
add_library(unwind_for_bench SHARED tier_switch.c ${PROJECT_SOURCE_DIR}/unwind/walk/unwind_api.c)
shake_product(unwind_for_bench)
target_link_libraries(unwind_for_bench PRIVATE shake_unwind PUBLIC shake_unwind_headers)
target_link_options(unwind_for_bench PRIVATE LINKER:-z,now)
set_target_properties(unwind_for_bench PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include_directories(${PROCESSOR})
add_library(timed_malloc MODULE timed_malloc.c)
target_link_libraries(timed_malloc PRIVATE unwind_for_bench)
add_library(timed_malloc_with_frame_pointers MODULE timed_malloc.c)
target_link_libraries(timed_malloc_with_frame_pointers PRIVATE unwind_for_bench)
target_compile_options(timed_malloc_with_frame_pointers PRIVATE -fno-omit-frame-pointer)

add_executable(frame_pointer_program frame_pointer_program.c)
target_compile_options(frame_pointer_program PRIVATE -fno-omit-frame-pointer -fno-inline)

add_executable(random_trees random_trees.c)
target_link_libraries(random_trees PRIVATE stackshake)

find_library(ANDROID_BACKTRACE backtrace PATH_SUFFIXES android)
find_path(ANDROID_BACKTRACE_INCLUDE_DIR backtrace/Backtrace.h PATH_SUFFIXES android)
if(ANDROID_BACKTRACE AND ANDROID_BACKTRACE_INCLUDE_DIR)
  add_library(android_peer MODULE android_peer.cc)
  target_include_directories(android_peer SYSTEM PRIVATE ${ANDROID_BACKTRACE_INCLUDE_DIR})
  target_link_libraries(android_peer PRIVATE ${ANDROID_BACKTRACE})
endif()
