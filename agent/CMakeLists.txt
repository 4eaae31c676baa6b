# What the command links too. It has no hooks.
shake_sources(sources shared)
shake_component(shake_agent_shared ${sources})
target_link_libraries(shake_agent_shared PUBLIC shake_unwind PRIVATE shake_xxhash)

# From a thread's registers to its stack in a snapshot. The command links that too.
shake_sources(sources dump/stacks)
shake_component(shake_stacks ${sources} sites/frame_merge.c)
target_link_libraries(shake_stacks PUBLIC shake_agent_shared)
target_compile_options(shake_stacks PRIVATE -O2)

shake_sources(sources sites objects heap hooks dump dump/signals dump/threads)
list(FILTER sources EXCLUDE REGEX "/frame_merge.c$")
shake_companion(stackshake-agent start.c ${sources})
target_link_libraries(stackshake-agent PRIVATE shake_stacks shake_adapters shake_xxhash)
# The agent changes its own symbols, which must not share pages with code: a system may forbid
# writing to those.
target_link_options(stackshake-agent PRIVATE LINKER:-z,initfirst,-z,separate-code)
# In any build, hooks need tail calls and signal handlers need small frames. C++ exceptions pass
# through the hooks of operator new.
target_compile_options(stackshake-agent PRIVATE -O2 -fasynchronous-unwind-tables)
set_source_files_properties(start.c hooks/heap_hooks.c hooks/new_hooks.c hooks/process_hooks.c
  hooks/sanitizer_hooks.c  PROPERTIES COMPILE_OPTIONS -fno-builtin)
