shake_component(shake_adapters adapters.c adapter_support.c dynamic_table.c exports.c boehm.c)
target_link_libraries(shake_adapters PUBLIC shake_unwind shake_runtime_headers PRIVATE shake_xxhash)
target_sources(shake_adapters PRIVATE own_vm.c)
target_sources(stackshake PRIVATE stress_api.c)
