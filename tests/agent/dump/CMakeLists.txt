add_custom_target(dump_programs)

# dump_program(NAME SOURCE LEVEL)
function(dump_program name source level)
  add_executable(dump_${name} ${source})
  set_target_properties(dump_${name} PROPERTIES OUTPUT_NAME ${name})
  target_compile_options(dump_${name} PRIVATE ${level} -g -Wall)
  target_include_directories(dump_${name} PRIVATE programs/${PROCESSOR})
  target_link_options(dump_${name} PRIVATE LINKER:-z,now) # the lazy binder needs much stack
  add_dependencies(dump_programs dump_${name})
endfunction()

foreach(name busy crashes locks onlooker predicaments waits)
  dump_program(${name} programs/${name}.c -O2)
endforeach()
dump_program(locks-O0 programs/locks.c -O0)
dump_program(no_eintr_retry-O0 ../hosts/no_eintr_retry.c -O0)
target_link_libraries(dump_waits PRIVATE m)

shake_tests_use(hosts)
foreach(name frames harmless incidents predicaments soak)
  shake_script_test(dump_${name} ${name}.sh)
endforeach()

set(shared ${PROJECT_SOURCE_DIR}/agent/shared)
shake_unit_test(dump_snapshot SANITIZED LIBRARIES shake_agent_shared shake_xxhash
  SOURCES snapshot_test.c ${shared}/buffer.c ${shared}/dump_protocol.c ${shared}/snapshot.c
          ${shared}/snapshot_print.c)
shake_unit_test(dump_lost_register SANITIZED LIBRARIES shake_unwind
  SOURCES ${PROCESSOR}/lost_register_test.c ${PROJECT_SOURCE_DIR}/agent/dump/signals/${PROCESSOR}/lost_register.c)
