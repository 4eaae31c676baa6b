/* Finds the native frame that runs each managed one. */
#include "frame_merge.h"

/* The index of the native frame that holds `sp`, or the depth if none does. The search starts at
 * `first` and wraps around. A signal frame may lead to another stack, so the frames are unsorted.
 */
static size_t find_host(struct native_stack stack, uintptr_t sp, size_t first)
{
    for (size_t step = 0, i = first; step < stack.depth; step++, i++) {
        if (i == stack.depth)
            i = 0;
        if (i + 1 == stack.depth ? sp == stack.frames[i].sp
                                 : sp >= stack.frames[i].sp && sp < stack.frames[i + 1].sp)
            return i;
    }
    return stack.depth;
}

void frame_merge_add(struct frame_merge *merge, uintptr_t sp)
{
    if (sp)
        merge->last_host = find_host(merge->native, sp, merge->last_host);
    else if (!merge->count)
        merge->last_host = merge->native.depth;

    /* One runtime's frames come in order. A second runtime's start from the inside again. */
    struct merged_frame *slot = &merge->managed[merge->count];
    for (; slot > merge->managed && slot[-1].inner_natives > merge->last_host; slot--)
        slot[0] = slot[-1];
    *slot = (struct merged_frame){(uint16_t)merge->count++, (uint16_t)merge->last_host};
}
