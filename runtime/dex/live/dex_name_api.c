/* The public way to name a dex pc. */
#include "dex_namer.h"

#include <stackshake/dex_frames.h>

bool shake_dex_name_pc(uintptr_t dex_pc, const struct shake_mapping *mapping, uint32_t *carry,
                       void (*visit)(void *context, const struct shake_source_frame *frame),
                       void *context)
{
    struct dex_namer namer = {mapping, carry ? *carry : 0, visit, context, NULL};
    bool found = dex_namer_visit(&namer, dex_pc);
    dex_namer_end(&namer);
    if (carry)
        *carry = namer.carry;
    return found;
}
