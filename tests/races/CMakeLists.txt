# The lock-free structures under ThreadSanitizer, which finds a missing order on any processor.
# race_test(NAME SOURCES ... LIBRARIES ...): only SOURCES, given from the project's root, are watched.
function(race_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  list(TRANSFORM arg_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/)
  add_executable(races_${name} ${name}_test.c ${arg_SOURCES})
  target_include_directories(races_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(races_${name} PRIVATE -Wall -Wextra -Wno-unused-parameter -g
    -fsanitize=thread $<$<C_COMPILER_ID:GNU>:-Wno-tsan>)
  target_link_options(races_${name} PRIVATE -fsanitize=thread)
  target_link_libraries(races_${name} PRIVATE ${arg_LIBRARIES} PkgConfig::CMOCKA)
  shake_script_test(races_${name} launch.sh $<TARGET_FILE:races_${name}>)
endfunction()

race_test(agent_tables LIBRARIES shake_agent_shared SOURCES agent/heap/block_map.c
  agent/heap/lasting_memory.c agent/shared/site_table.c agent/sites/key_cache.c)
race_test(jit_list LIBRARIES shake_unwind_headers shake_xxhash SOURCES
  runtime/debuginfo/debug_list.c unwind/base/range_map.c unwind/jit/jit_list.c)
race_test(rule_cache LIBRARIES shake_unwind SOURCES unwind/isolation/isolated_call.c
  unwind/walk/module_table.c unwind/walk/rule_cache.c)
