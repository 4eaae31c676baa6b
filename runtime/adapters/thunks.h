/* Routes the calls that a runtime makes through a function pointer into a hook, whatever their
 * arguments are: the runtime is given a thunk in place of the function. For calls by name, see
 * interpose.h. */
#pragma once

#include "thunk_layout.h"
#include "unwind/base/registers.h"

/* One call through a thunk. Both of its hooks get the same record. */
struct thunk_call {
    const struct thunk_target *target;
    const void *scratch;
    void
        *arguments[THUNK_REGISTER_ARGUMENTS]; /* the integers and pointers that came in registers */
    uintptr_t result;                         /* for `after`, if it is an integer or a pointer */
};

typedef void thunk_hook(const struct call *call, struct thunk_call *passage);

struct thunk_target {
    const char *body; /* one of the three below */
    void *function;
    thunk_hook *before, *after;
    size_t stack_words; /* of arguments, for thunk_around: see thunk_stack_words */
};

#pragma GCC visibility push(hidden)

/* Runs `before`, and jumps to the function. The hook's `call` is the call of the thunk. */
extern const char thunk_before[];
/* The same, but to an unwinder `call` is a call made by the function's first instruction. */
extern const char thunk_at_entry[];
/* Runs `before`, the function and `after`. The function returns to thunk_return, with a result that
 * takes one register at most. */
extern const char thunk_around[], thunk_return[];

/* Thunk N serves target N. */
extern const char thunks[THUNK_COUNT][THUNK_BYTES];
extern struct thunk_target thunk_targets[THUNK_COUNT];

#pragma GCC visibility pop

/* How many words of a call's arguments lie on the stack. */
static inline size_t thunk_stack_words(size_t integers, size_t floats)
{
    return (integers > THUNK_REGISTER_ARGUMENTS ? integers - THUNK_REGISTER_ARGUMENTS : 0) +
           (floats > THUNK_REGISTER_FLOATS ? floats - THUNK_REGISTER_FLOATS : 0);
}

/* The number of a thunk that serves `target`, or THUNK_COUNT if none is left. Equal targets share
 * one, unless threads race. */
size_t thunk_make(struct thunk_target target);

/* A hook that does nothing, for a thunk_around that needs only its other one. */
thunk_hook thunk_skip;

/* The function behind a thunk. Any other address is returned as it is. Async-signal-safe. */
uintptr_t thunk_unwrap(uintptr_t address);
