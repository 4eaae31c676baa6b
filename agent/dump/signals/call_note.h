/* What a thread has last asked of one of libc's functions for system calls. A call's result
 * overwrites a register that is needed to make it again, and the kernel shows no copy. */
#pragma once

#include "unwind/base/thread_blocks.h"

#include <stdatomic.h>

/* The other members show whether it is the note of a given call. */
extern THREAD_LOCAL struct call_note {
    const void *return_address; /* of the function */
    long number;
    long arguments[3];
} call_note;

static inline void call_note_take(const void *return_address, long number, long first, long second,
                                  long third)
{
    /* It comes first, so that a handler's note in between cannot be taken for this one. */
    call_note.return_address = return_address;
    atomic_signal_fence(memory_order_seq_cst);
    call_note.number = number;
    call_note.arguments[0] = first;
    call_note.arguments[1] = second;
    call_note.arguments[2] = third;
}
