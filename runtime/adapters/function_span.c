/* Searches the sorted table of functions in a module's .eh_frame_hdr. */
#include "function_span.h"

#include <dlfcn.h>
#include <string.h>

/* The section as every linker writes it. Offsets count from its start. */
struct frame_index {
    uint8_t version_and_encodings[4];
    int32_t eh_frame;
    uint32_t count;
    struct {
        int32_t start, fde;
    } functions[];
};

/* The start of an FDE, as compilers write it outside the large code model. */
struct fde {
    uint32_t length, cie;
    int32_t start, size;
};

/* Version 1; then DW_EH_PE_pcrel | sdata4, udata4, and datarel | sdata4. */
static const uint8_t usual_form[] = {1, 0x1b, 0x03, 0x3b};

static uintptr_t start_of(const struct frame_index *index, uint32_t function)
{
    return (uintptr_t)((intptr_t)index + index->functions[function].start);
}

struct function_span function_span_at(uintptr_t address)
{
    struct dl_find_object object;
    if (_dl_find_object((void *)address, &object) != 0 || !object.dlfo_eh_frame)
        return (struct function_span){0};
    const struct frame_index *index = object.dlfo_eh_frame;
    if (memcmp(index->version_and_encodings, usual_form, sizeof usual_form) != 0)
        return (struct function_span){0};

    uint32_t low = 0, high = index->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (start_of(index, middle) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return (struct function_span){0};
    const struct fde *fde = (const void *)((intptr_t)index + index->functions[low - 1].fde);
    struct function_span span = {start_of(index, low - 1), (uintptr_t)fde->size};
    return fde->size > 0 && function_span_holds(span, address) ? span : (struct function_span){0};
}
