/* Every runtime that the agent knows: one ADAPTER line each, which names a `const struct adapter`.
 * adapters.c includes this list, with its own meaning for ADAPTER. */
ADAPTER(boehm_adapter)
ADAPTER(own_vm_adapter)
ADAPTER(ruby_adapter)
ADAPTER(r_adapter)
ADAPTER(lua_adapter)
ADAPTER(python_adapter)
ADAPTER(jvm_adapter)
