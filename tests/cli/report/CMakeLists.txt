shake_script_test(report_formats report.sh)
shake_script_test(report_page page.sh)
