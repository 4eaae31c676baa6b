set(code ${PROJECT_SOURCE_DIR}/cli/results)
shake_unit_test(results_test SANITIZED LIBRARIES shake_results
  SOURCES results_test.c ${code}/findings.c ${code}/json_outline.c ${code}/results.c
          ${code}/results_load.c ${code}/results_save.c ${code}/safe_text.c ${code}/shell_line.c
          ${code}/source_text.c ${code}/summary.c)
shake_unit_test(site_filter_test SANITIZED LIBRARIES shake_results
  SOURCES site_filter_test.c ${code}/seen_list.c ${code}/suppressions.c ${code}/text_file.c)
