shake_component(shake_debug_list debug_list.c)
target_link_libraries(shake_debug_list PUBLIC shake_unwind)

# What needs libc only.
shake_component(shake_byte_sink byte_sink.c)
target_include_directories(shake_byte_sink PUBLIC x86_64)
target_link_libraries(shake_byte_sink PUBLIC shake_runtime_headers shake_unwind)
target_sources(stackshake PRIVATE description.c cfi_builder.c debuginfo_api.c)
target_link_libraries(stackshake PRIVATE shake_byte_sink)

shake_component(shake_debuginfo
  elf_writer.c dwarf_units.c xz_stream.c
  methods.c line_program.c method_image.c
  jit_group.c jit_registry.c perf_map_writer.c program_jit.c
  input_elf.c embed_symbols.c embed_frames.c embed_lines.c strip.c minidebug.c minidebug_file.c
  ../../unwind/compressed_section.c)
target_link_libraries(shake_debuginfo PUBLIC shake_byte_sink shake_debug_list
  PkgConfig::LIBDW PkgConfig::LIBELF PkgConfig::LIBLZMA PkgConfig::LIBZSTD)

shake_companion(stackshake-debuginfo debuginfo_companion.c)
target_link_libraries(stackshake-debuginfo PRIVATE shake_debuginfo)

# A process loads one of these two. jit_interface.c says why.
shake_companion(stackshake-jit jit_interface.c)
shake_companion(stackshake-jit-beside jit_interface.c)
target_compile_definitions(stackshake-jit-beside PRIVATE BESIDE_PROGRAMS_JIT)
target_link_libraries(stackshake-jit PRIVATE shake_debug_list)
target_link_libraries(stackshake-jit-beside PRIVATE shake_debug_list)

add_dependencies(stackshake stackshake-debuginfo stackshake-jit stackshake-jit-beside)
