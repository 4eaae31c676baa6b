shake_script_test(adapter_luajit luajit.sh)
