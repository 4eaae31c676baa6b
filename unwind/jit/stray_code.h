/* Decides whether an address outside the modules' code is generated code, or no code at all. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Parses the maps again at most once, and only if the cached ones cannot tell. */
bool stray_address_is_code(uintptr_t address);
