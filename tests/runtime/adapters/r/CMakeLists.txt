shake_adapter_test(r host.c probe.c)

pkg_check_modules(R REQUIRED IMPORTED_TARGET libR)
target_link_libraries(r_test_sources PRIVATE PkgConfig::R)
