include_directories(${PROCESSOR})

# The writers once more, under the sanitizers.
shake_sources_of(sources shake_debuginfo)
shake_sources_of(elf_sources shake_elf)
set(code ${PROJECT_SOURCE_DIR}/runtime/debuginfo)
add_library(checked_debuginfo STATIC ${sources} ${code}/byte_sink.c ${code}/debug_list.c
  ${code}/jit/cfi_builder.c ${code}/jit/description.c ${elf_sources})
target_compile_options(checked_debuginfo PRIVATE -O1 ${SANITIZERS}
  $<$<BOOL:${STACKSHAKE_FUZZ}>:-fsanitize=fuzzer-no-link>)
target_link_libraries(checked_debuginfo PUBLIC shake_runtime_headers shake_unwind_headers
  shake_elf PkgConfig::LIBDW)

shake_unit_test(jit_image SANITIZED SOURCES method_image_test.c LIBRARIES checked_debuginfo)
shake_unit_test(jit_memory SANITIZED SOURCES jit_memory_test.c LIBRARIES checked_debuginfo)
target_link_options(jit_memory PRIVATE LINKER:--wrap=calloc,--wrap=realloc)

add_library(toy_jit STATIC toy_jit.c)
target_include_directories(toy_jit PUBLIC . ${PROCESSOR})
target_link_libraries(toy_jit PUBLIC stackshake)
shake_unit_test(jit_api SOURCES jit_api_test.c LIBRARIES toy_jit)

add_library(mixed_stack SHARED mixed_stack.c)
target_link_libraries(mixed_stack PUBLIC toy_jit)
foreach(name program_with_jit program_with_private_jit)
  add_executable(${name} program_with_jit.c)
  target_link_libraries(${name} PRIVATE mixed_stack)
endforeach()
set_target_properties(program_with_jit PROPERTIES ENABLE_EXPORTS ON)
add_executable(write_sample write_sample.c)
target_link_libraries(write_sample PRIVATE stackshake)
shake_tests_use(jit_stack)
shake_script_test(jit_tools jit_tools_test.sh)

add_library(print_on_trap MODULE print_on_trap.c)
target_link_libraries(print_on_trap PRIVATE mixed_stack)
add_executable(minidebug_call minidebug_call.c)
target_link_libraries(minidebug_call PRIVATE stackshake)
shake_script_test(minidebug minidebug_test.sh)

add_library(minidebug_sample MODULE call_chain.c)
target_compile_options(minidebug_sample PRIVATE -g -fno-asynchronous-unwind-tables -fno-unwind-tables)
target_link_options(minidebug_sample PRIVATE -nostartfiles LINKER:-z,noseparate-code,-z,norelro)
shake_unit_test(minidebug_damage SANITIZED SOURCES minidebug_damage_test.c minidebug_fuzzer.c
  LIBRARIES checked_debuginfo PkgConfig::GLIB)
target_compile_definitions(minidebug_damage PRIVATE SAMPLE="$<TARGET_FILE:minidebug_sample>")
shake_fuzzer(minidebug SOURCES minidebug_fuzzer.c LIBRARIES checked_debuginfo
  SEEDS $<TARGET_FILE:minidebug_sample>)
add_dependencies(minidebug_damage minidebug_sample)
add_dependencies(fuzz_minidebug minidebug_sample)
