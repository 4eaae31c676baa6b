# DEX files in a running process: publishing them, and naming their frames.
shake_component(shake_dex_live published_dex.c dex_copies.c dex_namer.c)
target_link_libraries(shake_dex_live PUBLIC shake_dex PRIVATE shake_debug_list)

target_sources(stackshake PRIVATE dex_name_api.c dex_register.c)
target_link_libraries(stackshake PRIVATE shake_debug_list shake_dex_live)

shake_companion(stackshake-dex dex_descriptor.c)
target_link_libraries(stackshake-dex PRIVATE shake_debug_list)
add_dependencies(stackshake stackshake-dex)
