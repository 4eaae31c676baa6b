add_executable(dex_variant dex_variant.c)
target_link_libraries(dex_variant PRIVATE shake_dex PkgConfig::ZLIB)

shake_assemble_dex(sample.dex smali/Flow.smali smali/Lines.smali smali/Modern.smali)
add_custom_command(OUTPUT shared.dex container.dex sample.pool sample.odex
  COMMAND dex_variant shared sample.dex > shared.dex
  COMMAND dex_variant container sample.dex > container.dex
  COMMAND stackshake-cli dex maps -o sample.pool sample.dex
  COMMAND dex_variant odex sample.dex sample.pool > sample.odex
  DEPENDS sample.dex dex_variant stackshake-cli)
add_custom_target(dex_samples ALL DEPENDS sample.odex)
set(samples sample.dex shared.dex container.dex sample.odex)
list(TRANSFORM samples PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)

# The parsers once more, under the sanitizers.
shake_sources_of(sources shake_dex)
add_library(checked_dex STATIC dex_exercise.c ${sources})
target_compile_options(checked_dex PRIVATE -O1 ${SANITIZERS}
  $<$<BOOL:${STACKSHAKE_FUZZ}>:-fsanitize=fuzzer-no-link>)
target_compile_definitions(checked_dex INTERFACE SAMPLES="${CMAKE_CURRENT_BINARY_DIR}"
  MAPPING_SAMPLE="${CMAKE_CURRENT_SOURCE_DIR}/mapping_sample.txt")
target_link_libraries(checked_dex PUBLIC shake_runtime_headers PRIVATE shake_xxhash)

shake_unit_test(dex_register_map SANITIZED SOURCES register_map_test.c LIBRARIES checked_dex)
shake_unit_test(dex_file SANITIZED SOURCES dex_file_test.c LIBRARIES checked_dex PkgConfig::GLIB)
shake_unit_test(dex_mapping SANITIZED SOURCES mapping_test.c LIBRARIES checked_dex PkgConfig::GLIB)

function(dex_fuzzer name)
  shake_fuzzer(${name} SOURCES dex_fuzzer.c LIBRARIES checked_dex SEEDS ${ARGN})
  target_compile_definitions(fuzz_${name} PRIVATE EXERCISE=exercise_${name})
  add_dependencies(fuzz_${name} dex_samples)
endfunction()
dex_fuzzer(dex ${samples})
dex_fuzzer(register_maps ${CMAKE_CURRENT_BINARY_DIR}/sample.pool)
dex_fuzzer(mapping mapping_sample.txt)

shake_unit_test(dex_frames SOURCES dex_frames_test.c ${PROCESSOR}/marked_register.c
  LIBRARIES stackshake PkgConfig::GLIB)
target_compile_definitions(dex_frames PRIVATE SAMPLES="${CMAKE_CURRENT_BINARY_DIR}")

add_executable(own_descriptor own_descriptor.c)
target_link_libraries(own_descriptor PRIVATE shake_runtime_headers)
shake_script_test(dex_own_descriptor own_descriptor_test.sh)

add_subdirectory(dexvm)
