set(STACKSHAKE_TEST_RSCRIPTS "" CACHE STRING "More R interpreters to test the adapter on")

# The script compiles these itself. Here they get the flags that the linter needs.
pkg_check_modules(R REQUIRED IMPORTED_TARGET libR)
file(GLOB cases CONFIGURE_DEPENDS cases/*/ext.c)
add_library(r_test_sources OBJECT EXCLUDE_FROM_ALL host.c probe.c ${cases})
target_link_libraries(r_test_sources PRIVATE PkgConfig::R)

shake_script_test(adapter_r r.sh)
foreach(interpreter ${STACKSHAKE_TEST_RSCRIPTS})
  string(MAKE_C_IDENTIFIER adapter${interpreter} name)
  shake_script_test(${name} r.sh)
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT TEST_RSCRIPT=${interpreter})
endforeach()
