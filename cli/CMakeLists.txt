shake_sources(sources base results)
shake_component(shake_results ${sources})
target_link_libraries(shake_results PUBLIC shake_runtime_facts PkgConfig::GLIB PkgConfig::JANSSON)

add_subdirectory(report)

shake_sources(sources dex dump gc minidebug oom run sites stress table)
shake_component(shake_commands ${sources})
target_link_libraries(shake_commands PUBLIC shake_agent_shared shake_report
  PRIVATE shake_debuginfo shake_dex shake_readers shake_spaces shake_stacks shake_symbols
          PkgConfig::MINIZIP PkgConfig::ZLIB)

add_executable(stackshake-cli main.c)
shake_product(stackshake-cli)
set_target_properties(stackshake-cli PROPERTIES
  OUTPUT_NAME stackshake RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(stackshake-cli PRIVATE shake_commands)
install(TARGETS stackshake-cli RUNTIME DESTINATION bin)

configure_file(run/stackshake_one_test.rb
  ${PROJECT_BINARY_DIR}/lib/stackshake/stackshake_one_test.rb COPYONLY)
install(FILES run/stackshake_one_test.rb DESTINATION lib/stackshake)
