shake_component(shake_dex
  dex_header.c dex_ids.c dex_methods.c dex_names.c dex_opcodes.c dex_opcode_names.c
  dex_positions.c dex_sizes.c dex_tries.c dex_pool.c register_kinds.c type_flow.c
  register_map.c register_map_differential.c register_pool.c
  mapping_parse.c mapping_note.c mapping_index.c mapping_frames.c trace_line.c retrace.c)
target_link_libraries(shake_dex PUBLIC shake_runtime_headers shake_unwind PRIVATE shake_xxhash)

target_sources(stackshake PRIVATE $<TARGET_OBJECTS:shake_dex>)

add_subdirectory(live)
