/* What the command knows of the Boehm collector. */
#include "runtime/adapters/runtime_facts.h"

const struct runtime_facts boehm_facts = {
    .title = "Boehm GC",
    .modules = "libgc.so*",
    .if_freed =
        {
            [HOLDER_NONE] = "The collector found no pointer to it. Keep a plain one in memory that "
                            "is scanned, or use GC_reachable_here after its last use.",
            [HOLDER_OBJECT] = "The collector does not look there. Allocate the holder with "
                              "GC_MALLOC, not GC_MALLOC_ATOMIC.",
            [HOLDER_HEAP] = "The collector does not look there. Allocate the holder with "
                            "GC_MALLOC_UNCOLLECTABLE, or register it with GC_add_roots.",
        },
};
