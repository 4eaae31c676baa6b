shake_component(shake_debug_list debug_list.c)
target_link_libraries(shake_debug_list PUBLIC shake_unwind)

# What needs libc only.
shake_component(shake_byte_sink byte_sink.c)
target_link_libraries(shake_byte_sink PUBLIC shake_runtime_headers shake_unwind)
target_sources(stackshake PRIVATE jit/description.c jit/cfi_builder.c api/debuginfo_api.c)
target_link_libraries(stackshake PRIVATE shake_byte_sink)

shake_sources(sources minidebug)
shake_component(shake_debuginfo ${sources} elf_writer.c dwarf_units.c xz_stream.c
  jit/jit_group.c jit/jit_registry.c jit/line_program.c jit/method_image.c jit/methods.c
  jit/perf_map_writer.c jit/program_jit.c)
target_link_libraries(shake_debuginfo PUBLIC shake_byte_sink shake_debug_list shake_elf
  PkgConfig::LIBDW)

shake_companion(stackshake-debuginfo api/debuginfo_companion.c)
target_link_libraries(stackshake-debuginfo PRIVATE shake_debuginfo)

# A process loads one of these two. jit/jit_interface.c says why.
shake_companion(stackshake-jit jit/jit_interface.c)
shake_companion(stackshake-jit-beside jit/jit_interface.c)
target_compile_definitions(stackshake-jit-beside PRIVATE BESIDE_PROGRAMS_JIT)
target_link_libraries(stackshake-jit PRIVATE shake_debug_list)
target_link_libraries(stackshake-jit-beside PRIVATE shake_debug_list)

add_dependencies(stackshake stackshake-debuginfo stackshake-jit stackshake-jit-beside)
