add_subdirectory(dump)
add_subdirectory(heap)
add_subdirectory(hosts)
add_subdirectory(ids)
add_subdirectory(programs)

shake_script_test(agent_hosts hosts.sh)
shake_script_test(agent_real_programs real_programs.sh)
shake_script_test(agent_sites sites.sh)
shake_script_test(agent_unseen unseen.sh)
shake_script_test(agent_failures failures.sh)
shake_script_test(agent_gvisor gvisor.sh)
shake_unit_test(agent_tables_test SANITIZED
  SOURCES tables_test.c ../../agent/sites/key_cache.c ../../agent/shared/site_table.c
  LIBRARIES shake_agent_shared)
shake_unit_test(agent_quarantine_test SANITIZED
  SOURCES quarantine_test.c ../../runtime/adapters/quarantine.c
    ../../runtime/adapters/guarded_pages.c ../../runtime/adapters/shadow_map.c
  LIBRARIES shake_unwind)
