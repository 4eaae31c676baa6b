# The kinds of test. The folders below mirror the product's. `./dev test FOLDER` configures them all
# with the packages of one, so none may insist on a package before it is built.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

set(SANITIZERS -fsanitize=address,undefined -fno-sanitize-recover=all)
set(TEST_ENVIRONMENT BUILD=${PROJECT_BINARY_DIR} SOURCE=${PROJECT_SOURCE_DIR})
set(TEST_SECONDS 300)
if(DEFINED ENV{TIME_SCALE})
  math(EXPR TEST_SECONDS "${TEST_SECONDS} * $ENV{TIME_SCALE}")
endif()

function(shake_register_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES
    TIMEOUT ${TEST_SECONDS} SKIP_RETURN_CODE 77 ENVIRONMENT "${TEST_ENVIRONMENT}")
endfunction()

# shake_sources_of(VARIABLE TARGET): the sources of a part of the product, to build them again.
function(shake_sources_of variable target)
  get_target_property(sources ${target} SOURCES)
  get_target_property(folder ${target} SOURCE_DIR)
  list(TRANSFORM sources PREPEND ${folder}/ REGEX "^[^/]")
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# shake_unit_test(NAME [SANITIZED] SOURCES ... LIBRARIES ...): a cmocka program. SANITIZED puts
# ASan and UBSan on SOURCES, so list the code under test there too.
function(shake_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg SANITIZED "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wno-unused-parameter)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} PkgConfig::CMOCKA)
  if(arg_SANITIZED)
    target_compile_options(${name} PRIVATE ${SANITIZERS})
    target_link_options(${name} PRIVATE ${SANITIZERS})
  endif()
  shake_register_test(${name} ${name})
endfunction()

# shake_script_test(NAME SCRIPT [ARG...]): a bash script that sources check.sh.
function(shake_script_test name script)
  shake_register_test(${name} bash ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
endfunction()

# shake_tests_use(TARGET...): this folder's scripts run those programs of other folders. Every folder
# has the product, and the programs of agent/programs.
function(shake_tests_use)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(MAKE_C_IDENTIFIER ${folder} folder)
  add_custom_target(used_by_${folder} ALL)
  add_dependencies(used_by_${folder} ${ARGN})
endfunction()

# shake_fuzzer(NAME SOURCES ... LIBRARIES ... SEEDS FILE...): a libFuzzer target. An ordinary
# build only compiles it, so that it cannot rot.
add_custom_target(fuzzers)
function(shake_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;SEEDS")
  if(STACKSHAKE_FUZZ)
    set(corpus ${PROJECT_BINARY_DIR}/corpus/${name})
    add_executable(fuzz_${name} ${arg_SOURCES})
    target_compile_options(fuzz_${name} PRIVATE ${SANITIZERS} -fsanitize=fuzzer)
    target_link_options(fuzz_${name} PRIVATE ${SANITIZERS} -fsanitize=fuzzer)
    set_target_properties(fuzz_${name} PROPERTIES
      OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
    if(arg_SEEDS)
      add_custom_command(TARGET fuzz_${name} POST_BUILD
        COMMAND ${CMAKE_COMMAND} -E make_directory ${corpus}
        COMMAND ${CMAKE_COMMAND} -E copy ${arg_SEEDS} ${corpus}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    endif()
    add_dependencies(fuzzers fuzz_${name})
  else()
    list(GET arg_SOURCES 0 harness)
    add_library(fuzz_${name} OBJECT ${harness})
  endif()
  target_link_libraries(fuzz_${name} PRIVATE ${arg_LIBRARIES})
endfunction()

shake_script_test(harness harness.sh)
shake_script_test(layout layout.sh)

add_subdirectory(unwind)
add_subdirectory(runtime)
add_subdirectory(agent)
add_subdirectory(cli)
add_subdirectory(races)
add_subdirectory(packaging)
add_subdirectory(bench)
