shake_component(shake_symbols
  debug_search.c dwarf_sections.c function_symbols.c line_header.c line_table.c object_file.c
  range_index.c readable_name.c source_index.c source_scopes.c source_unit.c symbolizer.c
  ../elf/compressed_section.c ../elf/debug_paths.c ../elf/debugdata.c ../elf/elf_symbols.c)
target_link_libraries(shake_symbols PUBLIC shake_unwind_headers
  PRIVATE PkgConfig::LIBDW PkgConfig::LIBELF PkgConfig::LIBLZMA PkgConfig::LIBDEFLATE
          PkgConfig::LIBZSTD shake_libiberty)

shake_companion(stackshake-names names_companion.c)
target_link_libraries(stackshake-names PRIVATE shake_symbols)
target_link_options(stackshake-names PRIVATE LINKER:--exclude-libs,ALL) # libiberty's symbols
target_sources(stackshake PRIVATE names.c)
add_dependencies(stackshake stackshake-names)
