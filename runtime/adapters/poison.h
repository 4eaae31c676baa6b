/* Spoils the memory that a forced collection frees, so that a use of a lost object shows at once
 * instead of when that memory happens to be used again. */
#pragma once

#include "module.h"

/* As a pointer it faults, as a number it is huge, and it is no text. */
#define POISON_BYTE 0xdb
#define POISON_WORD 0xdbdbdbdbdbdbdbdbU

/* Leads the runtime's own calls of `free` through this file. Nothing else is affected. */
void poison_watch(const struct module *runtime);

/* Turns the spoiling of those blocks on or off. It does no harm if a longjmp leaves it on. */
void poison_freed_blocks(bool on);
