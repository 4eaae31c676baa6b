shake_tests_use(dex_samples)
foreach(name lines maps retrace)
  shake_script_test(dex_${name} ${name}_test.sh)
endforeach()
