target_sources(shake_adapters PRIVATE
  lua.c lua_birth.c lua_frames.c lua_heap.c lua_names.c lua_quarantine.c lua_threads.c)
