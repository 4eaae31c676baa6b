# The script compiles these itself. Here they get the flags that the linter needs.
file(GLOB cases CONFIGURE_DEPENDS cases/*/ext.c)
add_library(lua_test_sources OBJECT EXCLUDE_FROM_ALL host.c probe.c ${cases})
add_library(lua_layout OBJECT layout.c)
foreach(target lua_test_sources lua_layout)
  target_include_directories(${target} SYSTEM PRIVATE /usr/include/lua5.4)
endforeach()
target_include_directories(lua_layout PRIVATE ${PROJECT_SOURCE_DIR}/runtime/adapters/lua)

shake_script_test(adapter_lua lua.sh)
