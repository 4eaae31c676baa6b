add_subdirectory(unwind)

foreach(level -O0 -O2)
  add_executable(dump_crowd${level} dump_crowd.c)
  target_compile_options(dump_crowd${level} PRIVATE ${level} -g -Wall)
endforeach()
