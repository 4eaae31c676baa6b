# shake_adapter_test(RUNTIME SOURCE...): runs RUNTIME.sh. The script compiles the sources and the
# cases itself; the target RUNTIME_test_sources only gives them the flags that the linter needs.
function(shake_adapter_test runtime)
  file(GLOB cases CONFIGURE_DEPENDS cases/*/ext.c)
  add_library(${runtime}_test_sources OBJECT EXCLUDE_FROM_ALL ${ARGN} ${cases})
  shake_script_test(adapter_${runtime} ${runtime}.sh)
endfunction()

add_subdirectory(boehm)
add_subdirectory(jvm)
add_subdirectory(lua)
add_subdirectory(luajit)
add_subdirectory(node)
add_subdirectory(ocaml)
add_subdirectory(own_vm)
add_subdirectory(python)
add_subdirectory(r)
add_subdirectory(ruby)
