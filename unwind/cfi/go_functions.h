/* Reads what Go's own table of functions (its pclntab) says about leaving a function. Go's CFI
 * omits this, and so gives a wrong caller for the functions that move the stack pointer. */
#pragma once

#include "unwind/base/cursor.h"

/* The values are Go's. */
enum go_function_flags {
    GO_TOP_FRAME = 1 << 0, /* Go's own tracebacks end here */
    GO_WRITES_SP = 1 << 1, /* it sets the stack pointer in a way that its CFI does not describe */
};

/* The flags of the function at `offset` from the start of Go's code; 0 if there is none. A damaged
 * table, or one from before Go 1.18, vouches for no function: each then gets GO_WRITES_SP. */
unsigned go_function_flags(struct cursor table, uint64_t offset);
