add_executable(script_vm script_vm.c)
target_link_libraries(script_vm PRIVATE stackshake)
shake_tests_use(mark_sweep print_stack)
shake_script_test(adapter_own_vm own_vm.sh)
