shake_adapter_test(lua host.c interpreter.c other_id_size.c probe.c)
set_source_files_properties(other_id_size.c PROPERTIES COMPILE_DEFINITIONS ID_SIZE=256)

add_library(lua_layout OBJECT layout.c)
foreach(target lua_test_sources lua_layout)
  target_include_directories(${target} SYSTEM PRIVATE /usr/include/lua5.4)
endforeach()

foreach(version 5.1 5.3)
  shake_script_test(adapter_lua_${version} older.sh ${version})
endforeach()
