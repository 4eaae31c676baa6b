# Programs for the tests of `sites` and `gc` to run.
find_package(Threads REQUIRED)
add_compile_options(-g -O1)

add_executable(allocations allocations.c)
add_executable(new_forms new_forms.cc)
add_executable(plugin_host plugin_host.c)
add_executable(collections collections.c)
add_library(own_new_plugin MODULE own_new_plugin.cc)
add_library(gc_plugin MODULE gc_plugin.c)
set_target_properties(new_forms PROPERTIES CXX_STANDARD 17)
target_link_libraries(collections PRIVATE gc Threads::Threads)
target_link_libraries(gc_plugin PRIVATE gc)
