shake_script_test(gc_command gc.sh)
shake_unit_test(injections_test SANITIZED
  SOURCES injections_test.c ../../../cli/stress/injection_list.c ../../../cli/stress/minimise.c
  LIBRARIES shake_stress)
