add_subdirectory(gc)
add_subdirectory(oom)
add_subdirectory(results)

shake_script_test(dex_lines dex/lines_test.sh)
shake_script_test(dex_maps dex/maps_test.sh)
shake_script_test(dex_retrace dex/retrace_test.sh)
shake_script_test(report_formats report/report.sh)
shake_script_test(report_page report/page.sh)
