/* Sends every call of a function to a hook, also the calls that the loader never binds, by writing
 * a jump over the function's first instructions. Those move to a stub, through which the hook can
 * still run the function. The hook sees the caller's own return address and arguments.
 *
 * Hook only a function that calls into other modules. The compiler may know which registers any
 * other one leaves alone, and its callers would rely on that. */
#pragma once

#include "unwind/elf/dynamic_table.h"

struct detour {
    uintptr_t function;
    size_t size;
    const void *hook;
    void *_Atomic *original; /* is set to the stub before the hook can run */
};

/* Returns false, and changes nothing, if the function's start cannot be moved or the system forbids
 * writing code. No thread may be inside the function, and no two may call this at once. */
bool detour_make(const struct dynamic_table *module, struct detour detour);

/* Returns the address of a jump to `hook` that lies within reach of `function`'s callers, for those
 * of them that are to be changed instead of the function; or 0. It counts as a stub of `function`.
 */
uintptr_t detour_relay(uintptr_t function, const void *hook);

/* A stub has no unwind info. For a thread that was interrupted in one, this gives the pc in the
 * module that stands for the same state. Any other pc is returned as it is. Async-signal-safe. */
uintptr_t detour_pc_in_module(uintptr_t pc);
