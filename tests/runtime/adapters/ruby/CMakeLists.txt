set(STACKSHAKE_TEST_RUBIES "" CACHE STRING "More Ruby interpreters to test the adapter on")

# The script compiles these itself. Here they get the flags that the linter needs.
pkg_check_modules(RUBY REQUIRED IMPORTED_TARGET ruby)
file(GLOB cases CONFIGURE_DEPENDS cases/*/ext.c)
add_library(ruby_test_sources OBJECT EXCLUDE_FROM_ALL host.c probe.c ${cases})
target_link_libraries(ruby_test_sources PRIVATE PkgConfig::RUBY)

shake_script_test(adapter_ruby ruby.sh)
foreach(interpreter ${STACKSHAKE_TEST_RUBIES})
  string(MAKE_C_IDENTIFIER adapter${interpreter} name)
  shake_script_test(${name} ruby.sh)
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT TEST_RUBY=${interpreter})
endforeach()
