/* Finds the number of a system call that has failed, which the kernel does not keep. */
#pragma once

#include "unwind/base/blocked_call.h"

/* `instruction` is the syscall that this thread has just run, with these stack and frame pointers.
 * Returns CALL_UNKNOWN unless the code shows where the number came from. Async-signal-safe. */
long call_number_find(uintptr_t instruction, uintptr_t sp, uintptr_t fp);
