/* Stubs that stand in for JNI functions and for native methods, whatever their arguments are.
 * jvm_stubs.S includes this file for the numbers. */
#pragma once

#define JVM_STUB_BYTES 16
#define JVM_CALL_STUBS 234
#define JVM_METHOD_STUBS 4096

#ifndef __ASSEMBLER__

#include "registers.h"

#include <stddef.h>

struct jni;

#pragma GCC visibility push(hidden)

/* Stub `index` runs jvm_before_call, then jumps to the function that it returns. */
extern const char jvm_call_stubs[JVM_CALL_STUBS][JVM_STUB_BYTES];
void *jvm_before_call(struct jni *env, unsigned index, const struct call_site *site);

struct jvm_target {
    void *function;
    size_t stack_words; /* of arguments */
};

/* Stub `index` calls the target that jvm_enter_method returns, and then jvm_leave_method. Both get
 * the same word of scratch space. The target returns to jvm_method_return. */
extern const char jvm_method_stubs[JVM_METHOD_STUBS][JVM_STUB_BYTES];
extern const char jvm_method_return[];
struct jvm_target jvm_enter_method(struct jni *env, unsigned index, const void **scratch);
void jvm_leave_method(struct jni *env, const void **scratch);

#pragma GCC visibility pop

static inline size_t jvm_stack_words(size_t integers, size_t floats)
{
    const size_t integer_registers = 6, float_registers = 8;
    return (integers > integer_registers ? integers - integer_registers : 0) +
           (floats > float_registers ? floats - float_registers : 0);
}

/* Makes a stack of one frame, which stands at the first instruction of a function. */
struct jvm_lone_frame {
    struct call_site site;
    uintptr_t return_address;
};

static inline struct jvm_lone_frame jvm_lone_frame_of(const void *function)
{
    return (struct jvm_lone_frame){.site.pc = (uintptr_t)function + 1};
}

#endif
