# shake_adapter_test(RUNTIME SOURCES FILE... [VARIABLE NAME INTERPRETERS PATH...]): runs RUNTIME.sh,
# and again with the variable set to each further interpreter. The script compiles SOURCES and the
# cases itself; the target RUNTIME_test_sources only gives them the flags that the linter needs.
function(shake_adapter_test runtime)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" VARIABLE "SOURCES;INTERPRETERS")
  file(GLOB cases CONFIGURE_DEPENDS cases/*/ext.c)
  add_library(${runtime}_test_sources OBJECT EXCLUDE_FROM_ALL ${arg_SOURCES} ${cases})
  shake_script_test(adapter_${runtime} ${runtime}.sh)
  foreach(interpreter ${arg_INTERPRETERS})
    string(MAKE_C_IDENTIFIER adapter${interpreter} name)
    shake_script_test(${name} ${runtime}.sh)
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT ${arg_VARIABLE}=${interpreter})
  endforeach()
endfunction()

add_subdirectory(jvm)
add_subdirectory(lua)
add_subdirectory(python)
add_subdirectory(r)
add_subdirectory(ruby)

shake_script_test(adapter_boehm boehm/boehm.sh)

add_executable(script_vm own_vm/script_vm.c)
target_link_libraries(script_vm PRIVATE stackshake)
shake_script_test(adapter_own_vm own_vm/own_vm.sh)
