/* What the command knows of R. */
#include "runtime/adapters/runtime_facts.h"

const struct runtime_facts r_facts = {
    .title = "R",
    .modules = "libR.so",
    .if_freed =
        {
            [HOLDER_NONE] = "Nothing protected it. PROTECT it from its allocation until its last "
                            "use, and that of any pointer to its data.",
            [HOLDER_HEAP] = "R does not look there. Keep it with R_PreserveObject, or in the "
                            "protected field of the external pointer.",
            [HOLDER_GLOBAL] = "R does not look there. Keep it with R_PreserveObject.",
        },
};
