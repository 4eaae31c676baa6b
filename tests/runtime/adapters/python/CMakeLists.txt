set(STACKSHAKE_TEST_PYTHONS "" CACHE STRING "More Python interpreters to test the adapter on")

# The script compiles these itself. Here they get the flags that the linter needs.
pkg_check_modules(PYTHON REQUIRED IMPORTED_TARGET python3)
file(GLOB cases CONFIGURE_DEPENDS cases/*/ext.c)
add_library(python_test_sources OBJECT EXCLUDE_FROM_ALL
  embedder.c host.c layout.c probe.c ${cases})
target_include_directories(python_test_sources PRIVATE
  ${PROJECT_SOURCE_DIR}/runtime/adapters/python)
target_link_libraries(python_test_sources PRIVATE PkgConfig::PYTHON)

shake_script_test(adapter_python python.sh)
foreach(python ${STACKSHAKE_TEST_PYTHONS})
  string(MAKE_C_IDENTIFIER adapter${python} name)
  shake_script_test(${name} python.sh)
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT TEST_PYTHON=${python})
endforeach()
