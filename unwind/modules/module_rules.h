/* Learns the rule for an address in a module's code. */
#pragma once

#include "modules.h"
#include "unwind/cfi/rule.h"

struct rule module_learn_rule(const struct module *module, const ElfW(Phdr) * code_segment,
                              uintptr_t address);
