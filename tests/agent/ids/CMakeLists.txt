add_executable(fixed_stacks fixed_stacks.c ${PROCESSOR}/fixed_frames.S)
target_link_libraries(fixed_stacks PRIVATE stackshake)
target_link_options(fixed_stacks PRIVATE -pie LINKER:-z,now,--section-start=.fixed=0x100000
  LINKER:--build-id=0x000102030405060708090a0b0c0d0e0f10111213)
shake_script_test(golden_ids golden_ids.sh)
