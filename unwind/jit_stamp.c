/* Tells whether a JIT's list has changed, by its descriptor alone. */
#include "jit_stamp.h"

#include "memory.h"

#include <string.h>
#include <xxhash.h>

/* Only Android's form of the descriptor counts and dates every change. */
struct jit_stamp jit_stamp_read(uintptr_t descriptor)
{
    struct {
        uint64_t as_in_gdb[3];
        char magic[8];
        uint32_t flags, descriptor_size, entry_size, seqlock;
        uint64_t changed_at;
    } raw;
    bool is_telling = memory_copy(&raw, descriptor, sizeof raw) &&
                      memcmp(raw.magic, "Android2", sizeof raw.magic) == 0 && raw.changed_at &&
                      raw.seqlock && raw.seqlock % 2 == 0;
    return (struct jit_stamp){descriptor, is_telling ? XXH3_64bits(&raw, sizeof raw) : 0};
}
