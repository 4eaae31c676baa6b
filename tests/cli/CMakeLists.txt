add_subdirectory(results)
shake_script_test(report_formats report/report.sh)
shake_script_test(report_page report/page.sh)
