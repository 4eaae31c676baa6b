/* The memory from which a block can be reached after `main` has returned: all that the process has
 * written to, apart from dead stacks and the agent's own. So a runtime's arenas and a program's own
 * pools count, whoever mapped them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Remembers the calling thread's stack, which libc keeps after the thread has ended. */
void leak_roots_note_thread(void);

/* `words` is a copy of those at `address`. */
typedef void root_visitor(uintptr_t address, const uintptr_t *words, size_t count, void *context);

/* The heap is visited too. The main thread's stack is dead below `main_caller_sp`. Returns false
 * if the process's mappings cannot be listed. It calls malloc. */
bool leak_roots_visit(uintptr_t main_caller_sp, root_visitor *visit, void *context);

/* Visits what can be read of a range. Another thread may unmap it meanwhile. */
void leak_roots_visit_range(uintptr_t start, uintptr_t end, root_visitor *visit, void *context);
