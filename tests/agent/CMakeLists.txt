add_subdirectory(hosts)
shake_script_test(agent_hosts hosts.sh)
shake_script_test(agent_real_programs real_programs.sh)
add_subdirectory(dump)
