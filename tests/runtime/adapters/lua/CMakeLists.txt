shake_adapter_test(lua host.c probe.c)

add_library(lua_layout OBJECT layout.c)
foreach(target lua_test_sources lua_layout)
  target_include_directories(${target} SYSTEM PRIVATE /usr/include/lua5.4)
endforeach()
target_include_directories(lua_layout PRIVATE ${PROJECT_SOURCE_DIR}/runtime/adapters/lua)
