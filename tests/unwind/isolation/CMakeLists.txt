# The isolated library's readers, built once with the sanitizers for the tests and fuzzers below.
add_library(isolated_readers STATIC exercise.c)
target_link_libraries(isolated_readers PRIVATE shake_isolated_sources)
target_link_libraries(isolated_readers PUBLIC shake_unwind_headers)
target_compile_options(isolated_readers PRIVATE
  ${SANITIZERS} $<$<BOOL:${STACKSHAKE_FUZZ}>:-fsanitize=fuzzer-no-link>)

shake_unit_test(unwind_frame_table SANITIZED SOURCES frame_table_test.c LIBRARIES isolated_readers)
shake_unit_test(unwind_go_functions SANITIZED
  SOURCES go_functions_test.c ../../../unwind/cfi/go_functions.c LIBRARIES shake_unwind)
shake_unit_test(unwind_loaded_objects SANITIZED
  SOURCES loaded_objects_test.c LIBRARIES isolated_readers)
target_compile_definitions(unwind_loaded_objects PRIVATE
  SMALL="$<TARGET_FILE:small_frame>" LARGE="$<TARGET_FILE:large_frame>")
add_dependencies(unwind_loaded_objects small_frame large_frame)
shake_unit_test(unwind_maps SANITIZED SOURCES maps_test.c LIBRARIES isolated_readers)
shake_unit_test(unwind_symbol_table SANITIZED
  SOURCES symbol_table_test.c LIBRARIES isolated_readers shake_symbols)
target_compile_definitions(unwind_symbol_table PRIVATE PLUGIN="$<TARGET_FILE:small_frame>")
add_dependencies(unwind_symbol_table small_frame)
shake_script_test(unwind_isolation isolation.sh)

# Seeds: the JIT image as it is, with a compressed .debug_frame, and inside mini-debug-info.
set(image $<TARGET_FILE:small_image>)
add_custom_command(OUTPUT seed.zlib seed.mini seed.debug_frame seed.eh_frame DEPENDS small_image
  COMMAND objcopy --compress-debug-sections ${image} seed.zlib
  COMMAND objcopy --dump-section .debug_frame=seed.debug_frame
          --dump-section .eh_frame=seed.eh_frame ${image} seed.mini
  COMMAND xz --force seed.mini
  COMMAND objcopy --strip-all --add-section .gnu_debugdata=seed.mini.xz ${image} seed.mini)
add_custom_target(unwind_seeds DEPENDS seed.mini)
set(seed ${CMAKE_CURRENT_BINARY_DIR}/seed)

shake_fuzzer(maps SOURCES maps_fuzz.c LIBRARIES isolated_readers SEEDS maps_seed.txt)
shake_fuzzer(elf SOURCES elf_fuzz.c LIBRARIES isolated_readers SEEDS ${image} ${seed}.zlib ${seed}.mini)
shake_fuzzer(jit SOURCES jit_fuzz.c LIBRARIES isolated_readers SEEDS ${image} ${seed}.mini)
shake_fuzzer(debug_frame SOURCES frame_table_fuzz.c LIBRARIES isolated_readers
  SEEDS ${seed}.debug_frame ${seed}.eh_frame)
foreach(fuzzer elf jit debug_frame)
  add_dependencies(fuzz_${fuzzer} unwind_seeds)
endforeach()
