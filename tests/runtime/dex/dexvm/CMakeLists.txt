shake_assemble_dex(arithmetic.dex Arithmetic.smali)
add_custom_target(dexvm_test_programs ALL DEPENDS arithmetic.dex)

# Debian 13 no longer has it.
find_library(ANDROID_BACKTRACE backtrace PATH_SUFFIXES android)
find_path(ANDROID_BACKTRACE_INCLUDE_DIR backtrace/Backtrace.h PATH_SUFFIXES android)
if(ANDROID_BACKTRACE AND ANDROID_BACKTRACE_INCLUDE_DIR)
  add_library(android_unwinder MODULE android_unwinder.cc)
  target_include_directories(android_unwinder SYSTEM PRIVATE ${ANDROID_BACKTRACE_INCLUDE_DIR})
  target_link_libraries(android_unwinder PRIVATE stackshake ${ANDROID_BACKTRACE})
endif()

shake_tests_use(dexvm)
shake_script_test(dexvm dexvm_test.sh)
# A test of its own, so that ctest shows when it is skipped.
shake_script_test(dexvm_android dexvm_test.sh androids_unwinder_sees_the_same_frames)
