shake_component(shake_stress
  blame.c deadlock.c failure.c gc_command.c gc_tally.c guard.c injection_list.c launcher.c
  minimise.c oom_command.c oom_ending.c oom_trials.c progress.c replay.c run_input.c run_output.c
  run_session.c run_spawn.c site_stream.c sites_command.c stress.c table_gaps.c table_names.c
  table_reader.c)
target_link_libraries(shake_stress PUBLIC shake_cli_preload shake_report
  PRIVATE shake_cli_dump shake_symbols PkgConfig::ZLIB)
