/* The HotSpot in this process, and whose code each library is. */
#pragma once

#include "jvm_interface.h"
#include "runtime/adapters/adapter.h"

struct jvm_runtime {
    const struct module *module;
    struct java_vm *vm;
    struct jvmti *jvmti; /* null until jvm_runtime_connect has succeeded */
    void *const *real_jni;
};

extern __attribute__((visibility("hidden"))) struct jvm_runtime jvm;
extern const struct adapter jvm_adapter;

/* Gets a JVMTI environment that can name frames, unless there is one. Returns false while the VM is
 * still starting. Calls must not overlap, and need a thread that is attached. */
bool jvm_runtime_connect(struct jni *env);

enum jvm_code {
    JVM_CODE_CORE,  /* the VM, its launcher, and what every class needs to load */
    JVM_CODE_STOCK, /* the JDK's other libraries, such as libzip and libnio */
    JVM_CODE_USER,
};

enum jvm_code jvm_code_of(const struct module *module);
