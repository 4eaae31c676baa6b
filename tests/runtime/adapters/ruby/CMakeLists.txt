shake_adapter_test(ruby host.c probe.c two_bugs.c)

pkg_check_modules(RUBY REQUIRED IMPORTED_TARGET ruby)
target_link_libraries(ruby_test_sources PRIVATE PkgConfig::RUBY)
