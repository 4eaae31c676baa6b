# What every subcommand uses.
shake_component(shake_cli_io flags.c message.c output_file.c)
target_link_libraries(shake_cli_io PUBLIC PkgConfig::GLIB)

# What those use that run a command under the agent.
shake_component(shake_cli_preload agent_flags.c preload.c)
target_link_libraries(shake_cli_preload PUBLIC shake_cli_io shake_agent_tables
  PRIVATE shake_dex_input shake_snapshot)

add_executable(stackshake-cli main.c minidebug_command.c run_command.c)
shake_product(stackshake-cli)
set_target_properties(stackshake-cli PROPERTIES
  OUTPUT_NAME stackshake RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(stackshake-cli PRIVATE
  shake_cli_dump shake_cli_preload shake_debuginfo shake_report shake_stress)
install(TARGETS stackshake-cli RUNTIME DESTINATION bin)

add_subdirectory(dex)
add_subdirectory(dump)
add_subdirectory(report)
add_subdirectory(results)
add_subdirectory(stress)
