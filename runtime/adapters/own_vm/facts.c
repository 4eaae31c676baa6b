/* What the command knows of a VM that describes itself. */
#include "runtime/adapters/runtime_facts.h"

const struct runtime_facts own_vm_facts = {
    .if_freed =
        {[HOLDER_NONE] =
             "The collector found no reference to it. Add it to the roots while it is in use."},
};
