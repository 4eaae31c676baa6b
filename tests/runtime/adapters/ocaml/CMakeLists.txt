shake_adapter_test(ocaml probe.c)
target_include_directories(ocaml_test_sources SYSTEM PRIVATE /usr/lib/ocaml)
