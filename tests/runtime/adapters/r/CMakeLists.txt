shake_adapter_test(r host.c probe.c)

pkg_check_modules(R QUIET IMPORTED_TARGET libR)
target_link_libraries(r_test_sources PRIVATE $<TARGET_NAME_IF_EXISTS:PkgConfig::R>)
