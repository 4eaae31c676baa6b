foreach(source deep_calls.c containers.cc)
  cmake_path(GET source STEM name)
  add_executable(report_${name} ${source})
  target_compile_options(report_${name} PRIVATE -O0 -g)
endforeach()

shake_script_test(report_formats report.sh)
shake_script_test(report_saved saved.sh)
shake_script_test(report_page page.sh)
