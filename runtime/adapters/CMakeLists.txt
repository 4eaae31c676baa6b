# Every folder here is built, so a new runtime needs only its line in adapter_table.h.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.S)
list(FILTER sources EXCLUDE REGEX "/(facts|stress_api).c$")
set(specific ${sources})
list(FILTER specific INCLUDE REGEX "/${PROCESSOR}/[^/]*$")
list(FILTER sources EXCLUDE REGEX "/(x86_64|aarch64)/[^/]*$")
list(APPEND sources ${specific})

# What reads a runtime's threads. It has no interposers, so the command links it too.
set(readers adapter_support.c code_key.c function_span.c thunk_pool.c ${PROCESSOR}/thunks.S
  python/python_dicts.c python/python_frames.c python/python_locks.c python/python_names.c
  python/python_runtime.c python/python_threads.c ruby/ruby_api.c ruby/ruby_frames.c
  ruby/ruby_reader.c ruby/ruby_stack.c ruby/ruby_threads.c ruby/ruby_values.c)
list(TRANSFORM readers PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
shake_component(shake_readers ${readers})
target_link_libraries(shake_readers PUBLIC shake_unwind PRIVATE shake_xxhash)

list(REMOVE_ITEM sources ${readers})
shake_component(shake_adapters ${sources})
target_link_libraries(shake_adapters
  PUBLIC shake_readers shake_runtime_headers PRIVATE shake_dex_live shake_xxhash)
# The DEX functions are public in libstackshake.so, but the agent must not export them.
target_link_options(shake_adapters INTERFACE LINKER:--exclude-libs,libshake_dex.a)

target_sources(stackshake PRIVATE own_vm/stress_api.c)

file(GLOB sources CONFIGURE_DEPENDS */facts.c)
shake_component(shake_runtime_facts ${sources})
