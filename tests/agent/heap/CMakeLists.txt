find_package(Threads REQUIRED)

add_executable(heap_holder holder.c)
add_executable(heap_delete_forms delete_forms.cc)
set_target_properties(heap_delete_forms PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
foreach(program heap_holder heap_delete_forms)
  target_compile_options(${program} PRIVATE -O0 -g -fno-builtin)
endforeach()
target_link_libraries(heap_holder PRIVATE Threads::Threads)

shake_script_test(agent_live live.sh)
shake_unit_test(agent_block_map_test SANITIZED
  SOURCES block_map_test.c ../../../agent/heap/block_map.c ../../../agent/heap/lasting_memory.c
  LIBRARIES shake_unwind Threads::Threads)
