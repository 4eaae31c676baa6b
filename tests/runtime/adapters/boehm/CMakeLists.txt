shake_script_test(adapter_boehm boehm.sh)
