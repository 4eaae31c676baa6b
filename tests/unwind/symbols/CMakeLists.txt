set(symbols ${PROJECT_SOURCE_DIR}/unwind/symbols)

shake_unit_test(symbols_range_index SANITIZED
  SOURCES range_index_test.c ${symbols}/range_index.c LIBRARIES shake_symbols)
shake_unit_test(symbols_readable_name SANITIZED
  SOURCES readable_name_test.c ${symbols}/readable_name.c LIBRARIES shake_symbols shake_libiberty)
shake_unit_test(symbols_debugdata SANITIZED
  SOURCES debugdata_test.c ${symbols}/../debugdata.c LIBRARIES shake_symbols PkgConfig::LIBLZMA)

add_executable(name_addresses name_addresses.c)
target_link_libraries(name_addresses PRIVATE shake_symbols)
shake_script_test(symbols_files files.sh)
shake_script_test(symbols_lines lines.sh)
