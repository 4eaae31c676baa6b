# What the command links too. It has no hooks.
shake_sources(sources shared)
shake_component(shake_agent_shared ${sources})
target_link_libraries(shake_agent_shared PUBLIC shake_unwind PRIVATE shake_xxhash)

shake_sources(sources sites objects heap hooks dump dump/signals dump/threads)
shake_companion(stackshake-agent start.c ${sources})
target_link_libraries(stackshake-agent PRIVATE shake_agent_shared shake_adapters shake_xxhash)
target_link_options(stackshake-agent PRIVATE LINKER:-z,initfirst)
# In any build, hooks need tail calls and signal handlers need small frames. C++ exceptions pass
# through the hooks of operator new.
target_compile_options(stackshake-agent PRIVATE -O2 -fasynchronous-unwind-tables)
set_source_files_properties(start.c hooks/heap_hooks.c hooks/new_hooks.c hooks/process_hooks.c
  hooks/sanitizer_hooks.c  PROPERTIES COMPILE_OPTIONS -fno-builtin)
