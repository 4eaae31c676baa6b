shake_component(shake_symbols
  debug_search.c demangle.cc dwarf_sections.c line_header.c line_table.c readable_name.c
  source_index.c source_scopes.c source_unit.c symbolizer.c)
target_link_libraries(shake_symbols PUBLIC shake_elf shake_unwind_headers
  PRIVATE PkgConfig::LIBDW shake_demanglers)

shake_companion(stackshake-names names_companion.c)
target_link_libraries(stackshake-names PRIVATE shake_symbols)
target_link_options(stackshake-names PRIVATE LINKER:--exclude-libs,ALL) # the demanglers' symbols
target_sources(stackshake PRIVATE names.c)
add_dependencies(stackshake stackshake-names)
