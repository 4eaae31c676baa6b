target_sources(shake_adapters PRIVATE
  jvm.c jvm_boundary.c jvm_cleaners.c jvm_collect.c jvm_dump.c jvm_names.c jvm_runtime.c
  jvm_structures.c x86_64/jvm_stubs.S)
target_include_directories(shake_adapters PRIVATE . x86_64)
