add_subdirectory(unwind)

foreach(level -O0 -O2)
  add_executable(dump_crowd${level} dump_crowd.c)
  target_compile_options(dump_crowd${level} PRIVATE ${level} -g -Wall)
endforeach()
add_executable(site_scaling site_scaling.c)
add_executable(block_scaling block_scaling.c)
add_library(boehm_timer MODULE boehm_timer.c)
target_link_libraries(boehm_timer PRIVATE gc)

add_executable(jit_methods jit_methods.c)
target_link_libraries(jit_methods PRIVATE toy_jit)

add_executable(load_modules load_modules.c)
add_library(loaded_module MODULE loaded_module.c)
target_link_options(loaded_module PRIVATE LINKER:--build-id=0x6275696c64206964) # "build id"
