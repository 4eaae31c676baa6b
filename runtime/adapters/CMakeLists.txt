# Every folder here is built, so a new runtime needs only its line in adapter_table.h.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.S)
list(FILTER sources EXCLUDE REGEX "/(facts|stress_api).c$")
shake_component(shake_adapters ${sources})
target_link_libraries(shake_adapters
  PUBLIC shake_unwind shake_runtime_headers PRIVATE shake_dex_live shake_xxhash)
# The DEX functions are public in libstackshake.so, but the agent must not export them.
target_link_options(shake_adapters INTERFACE LINKER:--exclude-libs,libshake_dex.a)

target_sources(stackshake PRIVATE own_vm/stress_api.c)

file(GLOB sources CONFIGURE_DEPENDS */facts.c)
shake_component(shake_runtime_facts ${sources})
