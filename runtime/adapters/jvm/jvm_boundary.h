/* Watches the boundary between Java and native code: each JNI call, and each native method's entry
 * and return. A thread in native code can be overtaken by a collection at any time, so one is legal
 * at all of these, except inside a critical region. */
#pragma once

#include "jvm_runtime.h"

/* Puts the thunks in place. Returns false if the VM refuses. */
bool jvm_boundary_watch(void);

enum jvm_moment {
    JVM_AT_CALL, /* a JNI call, or a method's entry */
    JVM_AT_TAIL_CALL,
    JVM_AT_RETURN,
};

/* Where the calling thread is, while the agent looks at one of its allocations. */
struct jvm_crossing {
    struct jni *env; /* null if it is not safe to call the VM */
    enum jvm_code code;
    enum jvm_moment moment;
};

/* `own` is as for struct adapter's `walk`. */
struct jvm_crossing jvm_boundary_crossing(const struct call *call, bool own);
