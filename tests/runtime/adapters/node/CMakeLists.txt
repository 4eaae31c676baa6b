shake_adapter_test(node probe.c direct.cc)
target_include_directories(node_test_sources SYSTEM PRIVATE /usr/include/node)
set_source_files_properties(direct.cc PROPERTIES COMPILE_OPTIONS -std=c++17)
