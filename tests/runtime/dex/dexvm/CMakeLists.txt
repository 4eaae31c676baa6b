shake_assemble_dex(arithmetic.dex Arithmetic.smali)
add_custom_target(dexvm_test_programs ALL DEPENDS arithmetic.dex)

find_library(ANDROID_BACKTRACE backtrace PATH_SUFFIXES android REQUIRED)
find_path(ANDROID_BACKTRACE_INCLUDE_DIR backtrace/Backtrace.h PATH_SUFFIXES android REQUIRED)
add_library(android_unwinder MODULE android_unwinder.cc)
target_include_directories(android_unwinder SYSTEM PRIVATE ${ANDROID_BACKTRACE_INCLUDE_DIR})
target_link_libraries(android_unwinder PRIVATE stackshake ${ANDROID_BACKTRACE})

shake_script_test(dexvm dexvm_test.sh)
