shake_public_headers(shake_unwind_headers)

shake_component(shake_unwind
  capture.c companion.c dynamic_table.c end_name.c frame_symbol.c generated_code.c guess.c helper.c
  jit_stamp.c known_stacks.c last_stack.c libc_binding.c loader_counts.c memory.c module.c
  module_proof.c patcher.c private_call.c rule_cache.c shortcut.c stack_reader.c thread_pool.c
  thread_stack.c walk.c
  x86_64/decoder.c x86_64/detour.c x86_64/instructions.c x86_64/registers.c x86_64/switch.S)
target_include_directories(shake_unwind PUBLIC x86_64)
target_link_libraries(shake_unwind PUBLIC shake_unwind_headers PRIVATE shake_xxhash)

target_sources(stackshake PRIVATE library_start.c unwind_api.c end_name.c)
target_link_libraries(stackshake PRIVATE shake_unwind)

add_subdirectory(private)
add_subdirectory(symbols)
add_dependencies(shake_unwind stackshake-private)
