/* What the command knows of HotSpot. */
#include "runtime/adapters/runtime_facts.h"

const struct runtime_facts jvm_facts = {
    .title = "HotSpot",
    .modules = "libjvm.so",
    .if_freed =
        {
            [HOLDER_NONE] =
                "Only the weak reference that was made here led to it. Use NewGlobalRef to own it, "
                "or take NewLocalRef of the weak one before each use and check that for null.",
        },
};
