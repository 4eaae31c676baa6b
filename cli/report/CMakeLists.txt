shake_component(shake_report source_line.c text_report.c wording.c)
target_link_libraries(shake_report PUBLIC shake_results)
