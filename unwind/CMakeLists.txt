shake_public_headers(shake_unwind_headers)

set(space_sources space/maps.c space/space.c space/stack_reader.c space/task_files.c)

# What runs in the host's namespace: in libstackshake.so, and in the agent.
shake_sources(sources patch)
shake_component(shake_unwind ${sources}
  ${space_sources} base/companion.c base/counters.c base/files.c base/memory.c
  base/thread_blocks.c base/registers.c base/${PROCESSOR}/switch.S
  cfi/code_window.c cfi/frame_table.c cfi/${PROCESSOR}/instructions.c elf/dynamic_table.c
  isolation/isolated_call.c jit/jit_stamp.c jit/shortcut.c modules/loader_counts.c modules/module_proof.c
  walk/capture.c walk/end_name.c walk/frame_symbol.c walk/generated_code.c walk/guess.c
  walk/helper.c walk/known_stacks.c walk/last_stack.c walk/module_table.c walk/rule_cache.c
  walk/rule_walk.c walk/thread_stack.c walk/walk.c)
target_link_libraries(shake_unwind PUBLIC shake_unwind_headers PRIVATE shake_xxhash)

target_sources(stackshake PRIVATE walk/library_start.c walk/unwind_api.c walk/end_name.c)
target_link_libraries(stackshake PRIVATE shake_unwind)

# The ELF reader, for all that runs outside the isolated library.
shake_sources(elf_sources elf)
list(APPEND elf_sources base/counters.c base/memory.c base/range_index.c)
set(elf_libraries PkgConfig::LIBELF PkgConfig::LIBDEFLATE PkgConfig::LIBLZMA PkgConfig::LIBZSTD)
shake_component(shake_elf ${elf_sources})
target_link_libraries(shake_elf PUBLIC ${elf_libraries})

# The isolated library, less the two files that replace parts of libc. Tests and fuzzers build these.
shake_sources(sources cfi modules jit)
list(FILTER sources EXCLUDE REGEX "/shortcut.c$")
add_library(shake_isolated_sources INTERFACE)
target_sources(shake_isolated_sources INTERFACE ${sources} ${elf_sources} isolation/entry.c
  ${space_sources} base/files.c base/range_map.c)
target_link_libraries(shake_isolated_sources INTERFACE shake_unwind_headers shake_xxhash
  PkgConfig::LIBUNWIND ${elf_libraries})

shake_component(shake_isolated)
target_link_libraries(shake_isolated PRIVATE shake_isolated_sources)

shake_companion(stackshake-private isolation/arena.c isolation/isolation.c)
target_link_libraries(stackshake-private PRIVATE shake_isolated)
target_link_options(stackshake-private PRIVATE LINKER:--undefined=shake_isolated_library)
add_dependencies(shake_unwind stackshake-private)

# Other processes and core files, for the command.
shake_component(shake_spaces space/core_files.c space/core_layout.c space/core_space.c
  space/process_space.c space/thread_hold.c space/tracee.c space/${PROCESSOR}/held_call.c
  space/${PROCESSOR}/kernel_registers.c)
target_link_libraries(shake_spaces PUBLIC shake_unwind shake_isolated)

add_subdirectory(symbols)
