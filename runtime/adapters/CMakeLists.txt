shake_component(shake_adapters adapters.c adapter_support.c exports.c boehm.c)
target_link_libraries(shake_adapters PUBLIC shake_unwind shake_runtime_headers PRIVATE shake_xxhash)
target_sources(shake_adapters PRIVATE own_vm.c)
target_sources(stackshake PRIVATE stress_api.c)
target_sources(shake_adapters PRIVATE
  effort.c entry_points.c function_span.c x86_64/entry_thunks.c
  r/r.c r/r_collect.c r/r_frames.c r/r_source.c
  ruby/ruby.c ruby/ruby_api.c ruby/ruby_collect.c ruby/ruby_frames.c ruby/ruby_methods.c
  ruby/ruby_stack.c)

target_sources(shake_adapters PRIVATE dex_adapter.c)
target_link_libraries(shake_adapters PRIVATE shake_dex_live)
# The DEX functions are public in libstackshake.so, but the agent must not export them.
target_link_options(shake_adapters INTERFACE LINKER:--exclude-libs,libshake_dex.a)
add_subdirectory(lua)
add_subdirectory(python)
add_subdirectory(jvm)
target_sources(shake_adapters PRIVATE code_key.c shadow_map.c)
