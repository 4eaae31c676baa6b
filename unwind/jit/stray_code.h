/* Decides whether an address outside the modules' code is generated code, or no code at all. */
#pragma once

#include "unwind/cfi/rule.h"

/* Parses the maps again at most once, and only if the cached ones cannot tell. */
struct rule stray_code_rule(uintptr_t address);
