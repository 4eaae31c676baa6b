/* What thunks.S and the C code agree on. */
#pragma once

/* Nokogiri, one of the larger extensions, has about 300 methods, and JNI takes 234. */
#define THUNK_COUNT 4608
#define THUNK_BYTES 16

#define THUNK_REGISTER_ARGUMENTS 6

/* Of struct thunk_target. */
#define THUNK_TARGET_BYTES 40
#define THUNK_FUNCTION 8
#define THUNK_BEFORE 16
#define THUNK_AFTER 24
#define THUNK_STACK_WORDS 32

#ifndef __ASSEMBLER__

#include <stddef.h>

/* How many words of a call's arguments lie on the stack. */
static inline size_t thunk_stack_words(size_t integers, size_t floats)
{
    const size_t integer_registers = THUNK_REGISTER_ARGUMENTS, float_registers = 8;
    return (integers > integer_registers ? integers - integer_registers : 0) +
           (floats > float_registers ? floats - float_registers : 0);
}

#endif
