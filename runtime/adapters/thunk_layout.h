/* What thunks.S and the C code agree on. */
#pragma once

#include "thunk_registers.h"

/* Nokogiri, one of the larger extensions, has about 300 methods, and JNI takes 234. */
#define THUNK_COUNT 4608
#define THUNK_BYTES 16

/* Of struct thunk_target. */
#define THUNK_TARGET_BYTES 40
#define THUNK_FUNCTION 8
#define THUNK_BEFORE 16
#define THUNK_AFTER 24
#define THUNK_STACK_WORDS 32
