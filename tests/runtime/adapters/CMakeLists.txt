shake_script_test(adapter_boehm boehm/boehm.sh)

add_executable(script_vm own_vm/script_vm.c)
target_link_libraries(script_vm PRIVATE stackshake)
shake_script_test(adapter_own_vm own_vm/own_vm.sh)
