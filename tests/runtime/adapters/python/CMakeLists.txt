shake_adapter_test(python embedder.c host.c layout.c probe.c)

pkg_check_modules(PYTHON QUIET IMPORTED_TARGET python3)
target_link_libraries(python_test_sources PRIVATE $<TARGET_NAME_IF_EXISTS:PkgConfig::PYTHON>)
