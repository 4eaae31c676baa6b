shake_script_test(adapter_boehm boehm/boehm.sh)
