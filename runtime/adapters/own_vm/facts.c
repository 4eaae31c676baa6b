/* What the command knows of a VM that describes itself: nothing. */
#include "runtime/adapters/runtime_facts.h"

const struct runtime_facts own_vm_facts = {0};
