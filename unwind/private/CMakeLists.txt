# All but the two files that replace parts of libc, which tests and fuzzers do without.
set(sources
  counters.c elf_sections.c elf_tables.c entry.c files.c frame_table.c go_functions.c
  interpreter.c jit_list.c jit_sources.c libgcc_frames.c loaded_objects.c maps.c module_file.c
  module_identity.c module_lookup.c module_rules.c modules.c perf_map.c range_map.c row_program.c
  startup_objects.c stray_code.c symbol_table.c
  ../compressed_section.c ../debug_paths.c ../debugdata.c ../dynamic_table.c ../elf_symbols.c
  ../jit_stamp.c ../loader_counts.c ../memory.c ../module_proof.c ../stack_reader.c
  ../x86_64/instructions.c)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)

add_library(shake_private_sources INTERFACE)
target_sources(shake_private_sources INTERFACE ${sources})
target_include_directories(shake_private_sources INTERFACE . .. ../x86_64)
target_link_libraries(shake_private_sources INTERFACE shake_unwind_headers shake_xxhash
  PkgConfig::LIBUNWIND PkgConfig::LIBELF PkgConfig::LIBLZMA PkgConfig::LIBZSTD)

shake_companion(stackshake-private arena.c isolation.c)
target_link_libraries(stackshake-private PRIVATE shake_private_sources)
