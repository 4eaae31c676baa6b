/* The parts of JNI and JVMTI that the adapter uses. Both are tables of functions whose order never
 * changes. tests/runtime/adapters/jvm/layout.c checks this against jni.h and jvmti.h. */
#pragma once

#include <stdint.h>

/* JavaVM, JNIEnv and jvmtiEnv each start with their table. */
struct java_vm {
    void *const *functions;
};
struct jni {
    void *const *functions;
};
struct jvmti {
    void *const *functions;
};

enum java_vm_function {
    JAVA_VM_DETACH_CURRENT_THREAD = 5,
    JAVA_VM_GET_ENV = 6,
    JAVA_VM_ATTACH_AS_DAEMON = 7,
};

enum jni_function {
    JNI_FIRST_FUNCTION = 4,
    JNI_FIND_CLASS = 6,
    JNI_EXCEPTION_CLEAR = 17,
    JNI_PUSH_LOCAL_FRAME = 19,
    JNI_POP_LOCAL_FRAME = 20,
    JNI_NEW_GLOBAL_REF = 21,
    JNI_DELETE_GLOBAL_REF = 22,
    JNI_IS_SAME_OBJECT = 24,
    JNI_ENSURE_LOCAL_CAPACITY = 26,
    JNI_GET_OBJECT_CLASS = 31,
    JNI_GET_FIELD_ID = 94,
    JNI_GET_LONG_FIELD = 101,
    JNI_NEW_BYTE_ARRAY = 176,
    JNI_GET_JAVA_VM = 219,
    JNI_GET_ARRAY_CRITICAL = 222,
    JNI_RELEASE_ARRAY_CRITICAL = 223,
    JNI_GET_STRING_CRITICAL = 224,
    JNI_RELEASE_STRING_CRITICAL = 225,
    JNI_NEW_WEAK_GLOBAL_REF = 226,
    JNI_DELETE_WEAK_GLOBAL_REF = 227,
    JNI_EXCEPTION_CHECK = 228,
    JNI_FUNCTION_COUNT = 234, /* in JDK 17; later ones add a few that no collection can affect */
};

enum jvmti_function {
    JVMTI_SET_EVENT_NOTIFICATION_MODE = 1,
    JVMTI_GET_THREAD_INFO = 8,
    JVMTI_DEALLOCATE = 46,
    JVMTI_GET_CLASS_SIGNATURE = 47,
    JVMTI_GET_SOURCE_FILE_NAME = 49,
    JVMTI_GET_METHOD_NAME = 63,
    JVMTI_GET_METHOD_DECLARING_CLASS = 64,
    JVMTI_GET_LINE_NUMBER_TABLE = 69,
    JVMTI_GET_ALL_STACK_TRACES = 99,
    JVMTI_GET_STACK_TRACE = 103,
    JVMTI_FORCE_GARBAGE_COLLECTION = 107,
    JVMTI_SET_JNI_FUNCTION_TABLE = 119,
    JVMTI_GET_JNI_FUNCTION_TABLE = 120,
    JVMTI_SET_EVENT_CALLBACKS = 121,
    JVMTI_ADD_CAPABILITIES = 141,
};

enum {
    JAVA_JNI_VERSION = 0x00010008,
    JAVA_JVMTI_VERSION = 0x30010200,
    JAVA_FIRST_EVENT = 50,
    JAVA_EVENT_NATIVE_METHOD_BIND = 67,
    JAVA_NATIVE_LOCATION = -1, /* a native method's frame has no bytecode index */
};

/* Bits of jvmtiCapabilities. */
enum {
    JAVA_CAN_GET_SOURCE_FILE_NAME = 11,
    JAVA_CAN_GET_LINE_NUMBERS = 12,
    JAVA_CAN_SEE_NATIVE_METHOD_BIND = 30,
};

struct java_capabilities {
    uint64_t bits[2];
};

/* jvmtiFrameInfo */
struct java_frame {
    void *method;
    int64_t location;
};

/* jvmtiStackInfo */
struct java_stack {
    void *thread;
    int32_t state;
    struct java_frame *frames;
    int32_t depth;
};

/* jvmtiThreadInfo */
struct java_thread {
    char *name;
    int32_t priority;
    uint8_t is_daemon;
    void *group, *class_loader;
};

/* jvmtiLineNumberEntry */
struct java_line {
    int64_t start;
    int32_t line;
};

/* JavaVMAttachArgs */
struct java_attachment {
    int32_t version;
    const char *name;
    void *group;
};

/* Calls function number `index` of `table`, whose first argument is `self`. The others must have
 * the exact types: an integer literal is a jint. */
#define JAVA_CALL(result, table, index, self, ...)                                                 \
    ((result(*)(void *, ...))(table)[index])(self, ##__VA_ARGS__)

/* These two give 0 on success. */
#define JAVA_VM(vm, index, ...) JAVA_CALL(int, (vm)->functions, JAVA_VM_##index, vm, ##__VA_ARGS__)
#define JVMTI(index, ...)                                                                          \
    JAVA_CALL(int, jvm.jvmti->functions, JVMTI_##index, jvm.jvmti, ##__VA_ARGS__)

/* Goes past the adapter's own hooks. */
#define JNI(result, env, index, ...)                                                               \
    JAVA_CALL(result, jvm.real_jni, JNI_##index, env, ##__VA_ARGS__)
