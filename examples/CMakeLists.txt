add_executable(print_stack print_stack.c)
target_link_libraries(print_stack PRIVATE stackshake)
