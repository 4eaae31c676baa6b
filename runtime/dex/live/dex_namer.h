/* Names the dex pcs of one stack, innermost first. Async-signal-safe. */
#pragma once

#include <stackshake/dex.h>

/* Set all but `held`, which starts as null. */
struct dex_namer {
    const struct shake_mapping *mapping;
    uint32_t carry;
    void (*visit)(void *context, const struct shake_source_frame *frame);
    void *context;
    struct dex_copy *held;
};

/* As shake_dex_name_pc. */
bool dex_namer_visit(struct dex_namer *namer, uintptr_t dex_pc);

void dex_namer_end(struct dex_namer *namer);
