# sized_frame.S, as plugins and as the ELF files of a JIT.
set(IMAGE_ADDRESS 0x20000000)
set(small_bytes 0x108)
set(large_bytes 0x40008)
foreach(size small large)
  add_library(${size}_frame MODULE ${PROCESSOR}/sized_frame.S)
  add_library(${size}_frame_without_id MODULE ${PROCESSOR}/sized_frame.S)
  target_link_options(${size}_frame_without_id PRIVATE LINKER:--build-id=none)
  add_executable(${size}_image ${PROCESSOR}/sized_frame.S)
  target_link_options(${size}_image PRIVATE -nostdlib -static
    LINKER:-n,--build-id=none,-e,sized_frame,-Ttext=${IMAGE_ADDRESS})
  foreach(target ${size}_frame ${size}_frame_without_id ${size}_image)
    target_compile_definitions(${target} PRIVATE NAME=${size}_frame FRAME=${${size}_bytes})
    list(APPEND plugins ${target})
  endforeach()
endforeach()
add_library(small_frame_relative MODULE ${PROCESSOR}/sized_frame.S)
target_compile_definitions(small_frame_relative PRIVATE NAME=relative_frame FRAME=${small_bytes})
list(APPEND plugins small_frame_relative)
set_target_properties(${plugins} PROPERTIES LINKER_LANGUAGE C)

# These tests hold the unwinder themselves, to reach its insides. The link lets it find its companion.
file(CREATE_LINK ../../lib/stackshake ${CMAKE_CURRENT_BINARY_DIR}/stackshake SYMBOLIC)
add_library(unwind_under_test OBJECT
  ${PROJECT_SOURCE_DIR}/unwind/walk/unwind_api.c reference.c taken.c ${PROCESSOR}/frames.S)
target_link_libraries(unwind_under_test PUBLIC shake_unwind)
target_include_directories(unwind_under_test PUBLIC . ${PROCESSOR})
target_compile_definitions(unwind_under_test PUBLIC
  PLUGIN_FOLDER="${CMAKE_CURRENT_BINARY_DIR}" IMAGE_ADDRESS=${IMAGE_ADDRESS})

foreach(name detour generated_code modules profiler random_stacks walk)
  shake_unit_test(unwind_${name} SOURCES ${name}_test.c LIBRARIES unwind_under_test)
  add_dependencies(unwind_${name} ${plugins})
endforeach()

target_sources(unwind_walk PRIVATE ${PROCESSOR}/single_step.c)
target_sources(unwind_detour PRIVATE ${PROCESSOR}/prologues.S ${PROCESSOR}/single_step.c)
target_link_options(unwind_detour PRIVATE -rdynamic)

shake_unit_test(unwind_decoder SANITIZED
  SOURCES ${PROCESSOR}/decoder_test.c ${PROJECT_SOURCE_DIR}/unwind/patch/${PROCESSOR}/decoder.c LIBRARIES shake_unwind)

shake_unit_test(unwind_shortcut SOURCES shortcut_test.c LIBRARIES stackshake)
target_include_directories(unwind_shortcut PRIVATE ../runtime/debuginfo/${PROCESSOR})

add_executable(print_rules print_rules.c)
target_link_libraries(print_rules PRIVATE unwind_under_test)
shake_script_test(unwind_rules rules.sh)

add_library(compare_in_malloc MODULE compare_in_malloc.c)
target_link_libraries(compare_in_malloc PRIVATE stackshake shake_xxhash)
shake_script_test(unwind_real_programs real_programs.sh)

add_subdirectory(isolation)
add_subdirectory(symbols)
add_subdirectory(space)
