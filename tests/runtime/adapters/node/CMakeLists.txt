shake_adapter_test(node probe.c direct.cc)
target_include_directories(node_test_sources SYSTEM PRIVATE /usr/include/node)
set_source_files_properties(direct.cc PROPERTIES COMPILE_OPTIONS -std=c++17)

shake_unit_test(v8_objects_test SANITIZED
  SOURCES v8_objects_test.c ${PROJECT_SOURCE_DIR}/runtime/adapters/node/v8_objects.c)
target_include_directories(v8_objects_test PRIVATE
  $<TARGET_PROPERTY:shake_adapters,INCLUDE_DIRECTORIES>)
target_compile_definitions(v8_objects_test PRIVATE
  $<TARGET_PROPERTY:shake_adapters,COMPILE_DEFINITIONS>)
