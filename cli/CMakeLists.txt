shake_component(shake_cli_io message.c output_file.c)
target_link_libraries(shake_cli_io PUBLIC PkgConfig::GLIB)

add_subdirectory(results)
add_subdirectory(report)
add_subdirectory(stress)

add_executable(stackshake-cli main.c)
shake_product(stackshake-cli)
set_target_properties(stackshake-cli PROPERTIES
  OUTPUT_NAME stackshake RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(stackshake-cli PRIVATE shake_cli_io)
install(TARGETS stackshake-cli RUNTIME DESTINATION bin)

shake_component(shake_cli_preload preload.c agent_flags.c)
target_link_libraries(shake_cli_preload PUBLIC shake_cli_io shake_agent_tables PRIVATE shake_snapshot)
target_link_libraries(stackshake-cli PRIVATE shake_cli_preload)
target_link_libraries(stackshake-cli PRIVATE shake_report)
add_subdirectory(dex)
target_link_libraries(stackshake-cli PRIVATE shake_stress)

add_subdirectory(dump)
target_sources(stackshake-cli PRIVATE run_command.c)
target_link_libraries(stackshake-cli PRIVATE shake_cli_dump)
target_sources(stackshake-cli PRIVATE minidebug_command.c)
target_link_libraries(stackshake-cli PRIVATE shake_debuginfo)
