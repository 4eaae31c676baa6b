/* Decides which of the hits that are due a collection are worth one, and of which kinds.
 *
 * A suite reaches the same C code from hundreds of tests, and a collection finds little there that
 * the first did not. So a *path* through C is sure of its first collections, and gets more only
 * while they cost a part of what the program does itself. No clock is read: equal runs choose
 * alike.
 */
#pragma once

#include "workspace.h"

/* Counts the calling thread's allocations, which earn the collections. */
void effort_earn(uint32_t allocations);

/* Some of the `offered` collections, or 0 to thin the hit out. The workspace may get the native
 * frames of `call`. */
unsigned effort_choose(const struct adapter *allocator, struct chance chance, unsigned offered,
                       struct workspace *workspace, const struct call *call);
