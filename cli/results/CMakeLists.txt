shake_component(shake_results
  findings.c json_text.c json_outline.c results.c results_load.c results_merge.c results_save.c
  safe_text.c seen_list.c shell_line.c site_filter.c suppressions.c text_file.c)
target_link_libraries(shake_results PUBLIC shake_cli_io PkgConfig::JANSSON)
