/* Hands out the thunks. */
#include "thunks.h"

#include <string.h>

_Static_assert(sizeof(struct thunk_target) == THUNK_TARGET_BYTES &&
                   offsetof(struct thunk_target, stack_words) == THUNK_STACK_WORDS,
               "thunks.S reads the targets");

struct thunk_target thunk_targets[THUNK_COUNT];

size_t thunk_make(struct thunk_target target)
{
    static _Atomic size_t used;
    for (size_t number = 0; number < used && number < THUNK_COUNT; number++)
        if (memcmp(&thunk_targets[number], &target, sizeof target) == 0)
            return number;
    size_t number = used++;
    if (number >= THUNK_COUNT)
        return THUNK_COUNT;
    thunk_targets[number] = target;
    return number;
}

void thunk_skip(const struct call *call, struct thunk_call *passage)
{
    (void)call, (void)passage;
}

uintptr_t thunk_unwrap(uintptr_t address)
{
    size_t number = (address - (uintptr_t)thunks) / THUNK_BYTES;
    return number < THUNK_COUNT ? thunk_unwrap((uintptr_t)thunk_targets[number].function) : address;
}
