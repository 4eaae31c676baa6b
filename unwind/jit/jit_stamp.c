/* Tells whether a JIT's list has changed, by its descriptor alone. */
#include "jit_stamp.h"

#include "debug_descriptor.h"

#include <xxhash.h>

/* Only Android's form of the descriptor counts and dates every change. */
struct jit_stamp jit_stamp_read(uintptr_t descriptor)
{
    struct debug_descriptor raw;
    bool is_telling = debug_descriptor_read(descriptor, &raw) &&
                      debug_descriptor_has_seqlocks(&raw) && raw.changed_at && raw.seqlock &&
                      raw.seqlock % 2 == 0;
    return (struct jit_stamp){descriptor, is_telling ? XXH3_64bits(&raw, sizeof raw) : 0};
}
