# What the command shares with the agent. It has no hooks.
shake_component(shake_agent_tables options.c site_table.c table_mapping.c)
target_link_libraries(shake_agent_tables PUBLIC shake_unwind)

shake_companion(stackshake-agent
  agent.c blind_spots.c debugger_stop.c frame_records.c heap_hooks.c incident.c injection.c
  key_cache.c memory_lock.c new_hooks.c observe.c process_hooks.c scope.c site_identity.c
  stack_store.c thread_counters.c workspace.c)
target_link_libraries(stackshake-agent PRIVATE shake_agent_tables shake_adapters shake_xxhash)
target_link_options(stackshake-agent PRIVATE LINKER:-z,initfirst)
# The hooks need tail calls in any build, and C++ exceptions pass through operator new's.
set_source_files_properties(agent.c heap_hooks.c new_hooks.c process_hooks.c PROPERTIES
  COMPILE_OPTIONS "-O2;-fno-builtin;-fasynchronous-unwind-tables")

add_subdirectory(dump)
target_link_libraries(stackshake-agent PRIVATE shake_dump)
