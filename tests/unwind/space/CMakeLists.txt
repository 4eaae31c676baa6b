set(space ${PROJECT_SOURCE_DIR}/unwind/space)
set(core_reader core_exercise.c ${space}/core_files.c ${space}/core_layout.c ${space}/core_space.c
  ${space}/${PROCESSOR}/kernel_registers.c)
shake_unit_test(unwind_core SANITIZED SOURCES core_test.c ${core_reader} LIBRARIES shake_unwind)
target_include_directories(unwind_core PRIVATE ${PROCESSOR})

add_custom_command(OUTPUT seed.core COMMAND unwind_core seed.core DEPENDS unwind_core)
add_custom_target(core_seed DEPENDS seed.core)
shake_fuzzer(core SOURCES core_fuzz.c ${core_reader} LIBRARIES shake_unwind
  SEEDS ${CMAKE_CURRENT_BINARY_DIR}/seed.core)
if(STACKSHAKE_FUZZ)
  add_dependencies(fuzz_core core_seed)
endif()
