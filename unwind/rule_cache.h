/* Tier 2: the process's table from return address to rule. Readers take no lock. */
#pragma once

#include "rule.h"

#include <stdatomic.h>
#include <stdbool.h>

struct rule_entry {
    _Atomic uintptr_t return_address; /* 0 while the entry is free; never changes afterwards */
    _Atomic struct rule rule;
};

/* Open addressing on the address's low bits, which are as good as any hash of them. */
struct rule_table {
    uintptr_t mask;
    struct rule_entry *entries;
};

extern __attribute__((visibility("hidden"))) const struct rule_table *_Atomic rule_cache;

/* Finds how to step out of the frame that returns to `return_address`, learning the rule on first
 * sight. For an interrupted instruction, pass its address plus one. The kind is never transient.
 * Safe in a signal handler. */
struct rule rule_cache_find(uintptr_t return_address);

/* The first try of rule_cache_find, for a walker to inline: two loads from one cache line. Unless
 * it gives a kind that the walker can use as it is, the walker calls rule_cache_find. */
static inline struct rule rule_table_peek(struct rule_table table, uintptr_t return_address)
{
    const struct rule_entry *entry = &table.entries[return_address & table.mask];
    if (atomic_load_explicit(&entry->return_address, memory_order_acquire) != return_address)
        return (struct rule){.kind = RULE_UNAVAILABLE};
    return atomic_load_explicit(&entry->rule, memory_order_relaxed);
}
