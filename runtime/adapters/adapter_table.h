/* Every runtime that stackshake knows. ADAPTER(name) stands for the folder that defines
 * name_adapter and name_facts. Each file that includes this list has its own meaning for ADAPTER.
 * Site ids depend on the order in a process with two runtimes, so add a new one at the end. */
ADAPTER(boehm)
ADAPTER(own_vm)
ADAPTER(ruby)
ADAPTER(r)
ADAPTER(lua)
ADAPTER(python)
ADAPTER(jvm)
ADAPTER(ocaml)
ADAPTER(node)
ADAPTER(luajit)
