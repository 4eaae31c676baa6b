/* An array of entries, and a hash table of their numbers. */
#include "ledger.h"

#include "unwind/base/memory.h"

enum {
    MAX_ENTRIES = 1 << 23,
    SLOTS = 4 * MAX_ENTRIES,
    /* The addresses in one window go to neighbouring slots, so a small heap touches few pages. */
    WINDOW_BITS = 16,
    GRANULE_BITS = 4,
};

struct ledger {
    _Atomic uint32_t count;
    _Atomic uint32_t slots[SLOTS]; /* an entry's number plus 1, or 0 */
    struct ledger_entry entries[MAX_ENTRIES];
};

static struct ledger *_Atomic ledger;

static bool map_once(void)
{
    struct ledger *none = NULL, *fresh = ledger ? NULL : memory_map(sizeof *fresh);
    if (fresh && !atomic_compare_exchange_strong(&ledger, &none, fresh))
        memory_unmap(fresh, sizeof *fresh);
    return ledger != NULL;
}

/* The slot that has the address, or is free for it. Windows may overlap, so the search leaps. */
static _Atomic uint32_t *slot_of(uintptr_t address)
{
    uint64_t index = adapter_mix(0, address >> WINDOW_BITS) + (address >> GRANULE_BITS);
    uint64_t step = adapter_mix(1, address >> WINDOW_BITS) | 1;
    for (;; index += step) {
        _Atomic uint32_t *slot = &ledger->slots[index % SLOTS];
        uint32_t number = *slot;
        if (!number || ledger->entries[number - 1].address == address)
            return slot;
    }
}

struct ledger_entry *ledger_enter(uintptr_t address)
{
    if (!map_once())
        return NULL;
    for (uint32_t fresh = 0;;) {
        _Atomic uint32_t *slot = slot_of(address);
        uint32_t number = *slot;
        if (number && ledger->entries[number - 1].address == address)
            return &ledger->entries[number - 1];
        if (!fresh && (ledger->count >= MAX_ENTRIES || (fresh = ++ledger->count) > MAX_ENTRIES))
            return NULL;
        ledger->entries[fresh - 1].address = address;
        atomic_compare_exchange_strong(slot, &(uint32_t){0}, fresh);
    }
}

struct ledger_entry *ledger_find(uintptr_t address)
{
    uint32_t number = ledger ? *slot_of(address) : 0;
    struct ledger_entry *entry = number ? &ledger->entries[number - 1] : NULL;
    return entry && entry->address == address && entry->site ? entry : NULL;
}

struct ledger_entry *ledger_entries(size_t *count)
{
    *count = ledger ? ledger->count : 0;
    *count = *count < MAX_ENTRIES ? *count : MAX_ENTRIES;
    return *count ? ledger->entries : NULL;
}
