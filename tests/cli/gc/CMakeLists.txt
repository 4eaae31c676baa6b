shake_tests_use(dexvm)
shake_script_test(gc_command gc.sh)
shake_script_test(gc_suites suites.sh)
set_tests_properties(gc_suites PROPERTIES COST 1000) # the longest, so it starts first
shake_unit_test(injections_test SANITIZED
  SOURCES injections_test.c ../../../cli/table/injection_list.c ../../../cli/gc/minimise.c
  LIBRARIES shake_commands)
