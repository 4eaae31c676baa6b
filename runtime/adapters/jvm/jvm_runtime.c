/* Connects to HotSpot, and sorts libraries by whose they are. */
#include "jvm_runtime.h"

#include <string.h>

struct jvm_runtime jvm;

bool jvm_runtime_connect(struct jni *env)
{
    if (jvm.jvmti)
        return true;
    if (JAVA_VM(jvm.vm, GET_ENV, &jvm.jvmti, JAVA_JVMTI_VERSION) != 0)
        return false;
    struct java_capabilities naming = {
        {1 << JAVA_CAN_GET_SOURCE_FILE_NAME | 1 << JAVA_CAN_GET_LINE_NUMBERS}};
    JVMTI(ADD_CAPABILITIES, &naming);
    if (JVMTI(GET_JNI_FUNCTION_TABLE, &jvm.real_jni) != 0)
        jvm.real_jni = env->functions;
    return true;
}

/* The length of "HOME/lib/" in "HOME/lib/server/libjvm.so". */
static size_t library_folder_length(void)
{
    const char *path = jvm.module->path;
    const char *name = strrchr(path, '/');
    const char *variant = name ? memrchr(path, '/', (size_t)(name - path)) : NULL;
    return variant ? (size_t)(variant + 1 - path) : 0;
}

enum jvm_code jvm_code_of(const struct module *module)
{
    static const char *const core[] = {"libjvm.so",    "libjava.so", "libjli.so", "libjimage.so",
                                       "libverify.so", "libjsig.so", "libc.so.6"};
    const char *name = basename(module->path);
    for (size_t i = 0; i < sizeof core / sizeof *core; i++) {
        if (strcmp(name, core[i]) == 0)
            return JVM_CODE_CORE;
    }
    size_t folder = library_folder_length();
    return folder && strncmp(module->path, jvm.module->path, folder) == 0 ? JVM_CODE_STOCK
                                                                          : JVM_CODE_USER;
}
