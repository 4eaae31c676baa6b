shake_adapter_test(ruby host.c probe.c two_bugs.c)

pkg_check_modules(RUBY QUIET IMPORTED_TARGET ruby)
target_link_libraries(ruby_test_sources PRIVATE $<TARGET_NAME_IF_EXISTS:PkgConfig::RUBY>)
