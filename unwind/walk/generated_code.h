/* What a walk can know about generated code without entering the isolated library. It keeps walks
 * through a JIT that describes nothing (most do not) free of locks and system calls. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Remembers that the address's page has been found to hold generated code. */
void generated_code_note(uintptr_t address);

/* Whether it has, and no module has been loaded over it since. */
bool generated_code_was_noted(uintptr_t address);

/* True only if no JIT has registered anything. */
bool generated_code_is_undescribed(void);
