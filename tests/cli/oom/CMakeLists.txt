add_executable(oom_allocations allocations.c)
add_executable(oom_operator_new operator_new.cc)
target_compile_options(oom_allocations PRIVATE -O0 -g)
target_compile_options(oom_operator_new PRIVATE -O0 -g)

shake_script_test(oom_findings findings.sh)
shake_script_test(oom_filters filters.sh)
shake_script_test(oom_real_programs real_programs.sh)
