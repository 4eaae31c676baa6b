/* Tier 2: the process's table from return address to rule. Readers take no lock. */
#pragma once

#include "unwind/base/likely.h"
#include "unwind/cfi/rule.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* The writer enters the module in its table, then releases the rule, and then a new entry's
 * address. Readers acquire them in the other order. */
struct rule_entry {
    _Atomic uintptr_t return_address; /* 0 while the entry is free; never changes afterwards */
    struct rule rule;                 /* only a transient one is ever replaced */
};

/* For a rule that may be transient, and so may have been replaced since the address was read. */
static inline struct rule rule_entry_load(const struct rule_entry *entry)
{
    struct rule rule;
    __atomic_load(&entry->rule, &rule, __ATOMIC_ACQUIRE);
    return rule;
}

/* Open addressing on the address's low bits, which are as good as any hash of them. */
struct rule_table {
    uintptr_t mask;
    struct rule_entry *entries;
};

extern __attribute__((visibility("hidden"))) const struct rule_table *_Atomic rule_cache;

/* Finds how to step out of the frame that returns to `return_address`, learning the rule on first
 * sight. For an interrupted instruction, pass its address plus one. Safe in a signal handler.
 * A new stack often has several new rules, so a walk may pass a series for them; or else null. */
struct isolated_series;
struct rule rule_cache_find_in_series(struct isolated_series *series, uintptr_t return_address);

static inline struct rule rule_cache_find(uintptr_t return_address)
{
    return rule_cache_find_in_series(NULL, return_address);
}

/* For tests, while no other thread captures: the invariant that is broken, or null. */
const char *rule_cache_check(void);

/* The address's entry, or the free one where it belongs. A walker may use a rule in it at once if
 * it is not transient. */
static inline struct rule_entry *rule_table_probe(struct rule_table table, uintptr_t return_address,
                                                  bool *found)
{
    for (uintptr_t index = return_address / INSTRUCTION_ALIGNMENT;; index++) {
        struct rule_entry *entry = &table.entries[index & table.mask];
        uintptr_t held = atomic_load_explicit(&entry->return_address, memory_order_acquire);
        *found = held == return_address;
        if (LIKELY(*found) || held == 0)
            return entry;
    }
}
