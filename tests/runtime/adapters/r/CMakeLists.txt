set(STACKSHAKE_TEST_RSCRIPTS "" CACHE STRING "More R interpreters to test the adapter on")
shake_adapter_test(r SOURCES host.c probe.c
  VARIABLE TEST_RSCRIPT INTERPRETERS ${STACKSHAKE_TEST_RSCRIPTS})

pkg_check_modules(R REQUIRED IMPORTED_TARGET libR)
target_link_libraries(r_test_sources PRIVATE PkgConfig::R)
