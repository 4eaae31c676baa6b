shake_component(shake_adapters
  adapter_support.c adapters.c code_key.c effort.c entry_points.c exports.c function_span.c
  inner_calls.c shadow_map.c x86_64/entry_thunks.c
  boehm.c dex_adapter.c own_vm.c)
target_link_libraries(shake_adapters
  PUBLIC shake_unwind shake_runtime_headers PRIVATE shake_dex_live shake_xxhash)
# The DEX functions are public in libstackshake.so, but the agent must not export them.
target_link_options(shake_adapters INTERFACE LINKER:--exclude-libs,libshake_dex.a)

add_subdirectory(jvm)
add_subdirectory(lua)
add_subdirectory(python)
add_subdirectory(r)
add_subdirectory(ruby)

target_sources(stackshake PRIVATE stress_api.c)
