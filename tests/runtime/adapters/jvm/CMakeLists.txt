set(jdk /usr/lib/jvm/default-java)

shake_adapter_test(jvm host.c other_release.c probe.c)

add_library(jvm_layout OBJECT layout.c)
foreach(target jvm_test_sources jvm_layout)
  target_include_directories(${target} SYSTEM PRIVATE ${jdk}/include ${jdk}/include/linux)
endforeach()

# javac takes a second to start, so one run compiles every test program and workload.
file(GLOB_RECURSE programs CONFIGURE_DEPENDS *.java ${PROJECT_SOURCE_DIR}/tests/workloads/*.java)
add_custom_command(OUTPUT classes/Frames.class DEPENDS ${programs}
  COMMAND ${jdk}/bin/javac -d classes ${programs})
add_custom_target(jvm_test_classes ALL DEPENDS classes/Frames.class)
