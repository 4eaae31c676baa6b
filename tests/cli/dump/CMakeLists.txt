include_directories(../../agent/dump/programs/${PROCESSOR})
add_executable(dump_undisturbed undisturbed.c)
target_compile_options(dump_undisturbed PRIVATE -O0 -g -Wall)
add_executable(dump_locks-static ../../agent/dump/programs/locks.c)
target_compile_options(dump_locks-static PRIVATE -O2 -g)
target_link_options(dump_locks-static PRIVATE -static)

shake_tests_use(crash_handler dump_programs)
foreach(name cores outside symbolize watchdog)
  shake_script_test(dump_${name} ${name}.sh)
endforeach()

set(dump ${PROJECT_SOURCE_DIR}/cli/dump)
shake_unit_test(dump_texts SANITIZED LIBRARIES shake_agent_shared PkgConfig::GLIB
  SOURCES texts_test.c ${dump}/process_tree.c ${dump}/refusal.c ${dump}/saved_dump.c)
