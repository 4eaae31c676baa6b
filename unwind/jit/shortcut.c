/* The table of shortcuts. An address has a pair of slots, the newer first, so that two frames of
 * one stack cannot keep pushing each other out. */
#include "shortcut.h"

#include <stdatomic.h>

enum {
    PAIR_BITS = 11 /* 192 KiB, of which only the used pages are touched */
};

static struct slot {
    _Atomic uint64_t sequence; /* odd while the slot is written */
    uintptr_t address;
    struct shortcut shortcut;
} pairs[1 << PAIR_BITS][2];

static struct slot *pair_for(uintptr_t address)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return pairs[address * golden_ratio >> (64 - PAIR_BITS)];
}

/* If the copy has seen any store of slot_write, the two fences make it see the odd sequence too. */
static bool slot_read(const struct slot *slot, uintptr_t address, struct shortcut *found)
{
    uint64_t sequence = atomic_load_explicit(&slot->sequence, memory_order_acquire);
    if (sequence % 2 != 0 || slot->address != address)
        return false;
    *found = slot->shortcut;
    atomic_thread_fence(memory_order_acquire);
    return atomic_load_explicit(&slot->sequence, memory_order_relaxed) == sequence;
}

static void slot_write(struct slot *slot, uintptr_t address, const struct shortcut *shortcut)
{
    slot->sequence++;
    atomic_thread_fence(memory_order_release);
    slot->address = address;
    slot->shortcut = *shortcut;
    slot->sequence++;
}

bool shortcut_find(uintptr_t address, uint32_t module, struct jit_stamp *checked,
                   struct shortcut *found)
{
    const struct slot *pair = pair_for(address);
    if (!slot_read(&pair[0], address, found) && !slot_read(&pair[1], address, found))
        return false;
    if (module || !found->stamp.descriptor)
        return found->origin == module;
    if (checked->descriptor != found->stamp.descriptor)
        *checked = jit_stamp_read(found->stamp.descriptor);
    return checked->hash == found->stamp.hash;
}

void shortcut_add(uintptr_t address, const struct shortcut *shortcut)
{
    struct slot *pair = pair_for(address);
    if (pair[0].address != address)
        slot_write(&pair[1], pair[0].address, &pair[0].shortcut);
    slot_write(&pair[0], address, shortcut);
}
