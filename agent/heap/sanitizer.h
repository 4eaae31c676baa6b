/* The runtime of a sanitizer in this process. gcc's is a library, which the agent stands in front
 * of. clang links its own into the program, where only a change to the code can reach it. */
#pragma once

#include "runtime/adapters/interpose.h"

/* For the constructor of a process that is part of a run. Until then there seems to be none. */
void sanitizer_find(void);

bool sanitizer_is_loaded(void);
bool sanitizer_is_linked_in(void);

/* Whether it defines this function, which no other code would. */
bool sanitizer_has(const char *function);

/* UndefinedBehaviorSanitizer has none. */
static inline bool sanitizer_links_in_allocator(void)
{
    return sanitizer_is_linked_in() && sanitizer_has("__sanitizer_get_allocated_size");
}

typedef int leak_checker(void);

/* LeakSanitizer's function that prints the leaks and returns, or null. */
leak_checker *sanitizer_leak_checker(void);

/* Sends the calls of a linked-in sanitizer's function to `hook`, and leaves the way to the function
 * in `*original`. If that fails, the run says what it does not see. */
bool sanitizer_divert(const char *name, const void *hook, void *_Atomic *original);
void sanitizer_divert_to(struct interposer *interposer);
