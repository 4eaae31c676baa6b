set(symbols ${PROJECT_SOURCE_DIR}/unwind/symbols)
set(range_index ${PROJECT_SOURCE_DIR}/unwind/base/range_index.c)

shake_unit_test(symbols_range_index SANITIZED
  SOURCES range_index_test.c ${range_index} LIBRARIES shake_symbols)
shake_unit_test(symbols_line_table SANITIZED
  SOURCES line_table_test.c ${symbols}/line_header.c ${symbols}/line_table.c ${range_index}
  LIBRARIES shake_symbols)
shake_unit_test(symbols_readable_name SANITIZED
  SOURCES readable_name_test.c ${symbols}/readable_name.c ${symbols}/demangle.cc
  LIBRARIES shake_symbols shake_demanglers)
shake_unit_test(symbols_debugdata SANITIZED
  SOURCES debugdata_test.c ${PROJECT_SOURCE_DIR}/unwind/elf/debugdata.c LIBRARIES shake_symbols PkgConfig::LIBLZMA)

add_executable(name_addresses name_addresses.c)
target_link_libraries(name_addresses PRIVATE shake_symbols)
shake_script_test(symbols_files files.sh)
shake_script_test(symbols_lines lines.sh)

add_library(symbolizer_seed MODULE ${range_index})
target_compile_options(symbolizer_seed PRIVATE -g -O2)
shake_sources_of(symbols_sources shake_symbols)
shake_sources_of(elf_sources shake_elf)
shake_fuzzer(symbolizer SOURCES symbolizer_fuzz.c ${symbols_sources} ${elf_sources}
  LIBRARIES shake_symbols shake_demanglers SEEDS $<TARGET_FILE:symbolizer_seed>)
add_dependencies(fuzz_symbolizer symbolizer_seed)

shake_unit_test(symbols_names SOURCES names_test.c ../${PROCESSOR}/frames.S LIBRARIES stackshake)
target_compile_options(symbols_names PRIVATE -g)
target_compile_definitions(symbols_names PRIVATE RELAY_PLUGIN="$<TARGET_FILE:plugin_lld_layout>")
add_dependencies(symbols_names plugin_lld_layout)

# It lies one folder up, from where the unwinder finds its isolated library.
add_executable(count_decompressions count_decompressions.c)
set_target_properties(count_decompressions PROPERTIES RUNTIME_OUTPUT_DIRECTORY ..)
target_link_libraries(count_decompressions PRIVATE shake_unwind)
shake_script_test(symbols_packaging packaging.sh)
