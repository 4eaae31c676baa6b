set(STACKSHAKE_TEST_RUBIES "" CACHE STRING "More Ruby interpreters to test the adapter on")
shake_adapter_test(ruby SOURCES host.c probe.c
  VARIABLE TEST_RUBY INTERPRETERS ${STACKSHAKE_TEST_RUBIES})

pkg_check_modules(RUBY REQUIRED IMPORTED_TARGET ruby)
target_link_libraries(ruby_test_sources PRIVATE PkgConfig::RUBY)
