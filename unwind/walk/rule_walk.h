/* Tier 2 at full speed: walks a whole stack by the rules that this thread has used lately.
 *
 * Each is kept ready to use, with its frame's key, so a step is a dozen instructions with two loads
 * that wait for each other; through frame pointers, one. That beats the last stack's bookkeeping
 * unless the stack is deep. */
#pragma once

#include "capture.h"
#include "thread_stack.h"

enum {
    RECENT_RULES = 1024, /* more gain nothing, and push the program's own data out of the cache */
};

/* Indexed by a return address's low bits. Start with it zeroed, and forget. */
struct recent_rules {
    struct isolated_series *series; /* for learning, or null; whoever walks ends it */
    uint64_t loader_stamp; /* at which its modules that can be unloaded were there; 0 if none */
    struct recent_step {
        uint16_t frame_bytes;
        uint16_t fp_depth; /* of the saved frame pointer below the caller's stack pointer, or 0 */
    } steps[RECENT_RULES];
    uint16_t gaps[RECENT_RULES]; /* with a link register */
    struct recent_rule {
        uintptr_t tag; /* the return address, with the kind of its rule in the low bits */
        uint64_t key;
    } rules[RECENT_RULES];
};

void recent_rules_forget(struct recent_rules *recent);

/* Summarises the stack and stores up to `max` of its return addresses. The call must lie in
 * `range`. The depth is 0 unless the stack does too, has only simple rules and signals' frames, is
 * at most CAPTURE_REMEMBERED_DEPTH deep and is complete. */
struct stack_summary rule_walk(struct recent_rules *recent, struct stack_range range,
                               const struct call *call, void **pcs, uint32_t max);

/* A hash of the call's address and of its first few return addresses, as far as their rules are at
 * hand. The call must lie in `range`. */
uint64_t rule_walk_hash_start(const struct recent_rules *recent, struct stack_range range,
                              const struct call *call);

/* Call it once, before any walk. */
void rule_walk_start(void);
