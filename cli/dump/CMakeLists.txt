shake_component(shake_cli_dump
  dump_client.c dump_command.c dump_json.c dump_target.c source_naming.c)
target_link_libraries(shake_cli_dump PUBLIC shake_snapshot PkgConfig::GLIB
  PRIVATE shake_results shake_symbols)
