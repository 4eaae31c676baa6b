shake_sources(sources file register_maps retrace)
shake_component(shake_dex ${sources})
target_link_libraries(shake_dex PUBLIC shake_runtime_headers shake_unwind PRIVATE shake_xxhash)
target_sources(stackshake PRIVATE $<TARGET_OBJECTS:shake_dex>)

# DEX files in a running process: publishing them, and naming their frames.
shake_component(shake_dex_live live/published_dex.c live/dex_copies.c live/dex_namer.c)
target_link_libraries(shake_dex_live PUBLIC shake_dex PRIVATE shake_debug_list)
target_sources(stackshake PRIVATE live/dex_name_api.c live/dex_register.c)
target_link_libraries(stackshake PRIVATE shake_debug_list shake_dex_live)

shake_companion(stackshake-dex live/dex_descriptor.c)
target_link_libraries(stackshake-dex PRIVATE shake_debug_list)
add_dependencies(stackshake stackshake-dex)
