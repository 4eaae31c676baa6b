/* In front of the last stack: the whole stacks that a busy thread has had before, each linked to
 * those that came after it.
 *
 * Programs repeat themselves, so the previous stack and the stack pointer foretell the present one
 * four times in five or better. The forecast is checked against every slot that its walk read,
 * which makes it exact. No load in that check waits for another, whereas each step of a walk waits
 * for two. */
#pragma once

#include "last_stack.h"
#include "likely.h"
#include "memory.h"

enum {
    SUCCESSOR_BITS = 4,
    CHECKS_PER_ROUND = 8,
    KNOWN_TRANSIENTS = 4,
    PREFETCHED_GRAINS = 6,
    KNOWN_STACK_GRAIN = 64, /* a cache line */
    KNOWN_STACKS_BYTES = 2 * HUGE_PAGE_BYTES,
    KNOWN_STACK_GRAINS = 63000,
    KNOWN_STACK_IDS = 1 << 15,
};

/* Where a stack lies in the arena, in grains. The one at 0 matches nothing. */
typedef uint16_t known_place;

struct known_stack {
    const struct call_site *site;
    uint64_t id;
    known_place successors[1 << SUCCESSOR_BITS]; /* by a hash of their site */
    uint16_t transients[KNOWN_TRANSIENTS];       /* modules that can be unloaded; then zeros */
    known_place latest_successor;
    uint16_t depth;
    uint16_t check_count; /* a multiple of CHECKS_PER_ROUND */
    /* What each slot held, the pcs first. As many uint16_t follow: the slots, in words from `site`.
     */
    uintptr_t values[];
};

/* They are aligned to their size, so any stack leads to the rest. Huge pages spare the TLB.
 */
struct known_stacks {
    struct sighting {
        uint16_t tag;      /* more bits of the id */
        known_place place; /* 0 until the stack is seen again: most deep ones never are */
    } by_id[KNOWN_STACK_IDS];
    size_t used_grains;
    _Alignas(KNOWN_STACK_GRAIN) char arena[KNOWN_STACK_GRAINS * KNOWN_STACK_GRAIN];
};

/* Null once as many threads have one as may. */
struct known_stacks *known_stacks_create(void);

/* Returns the record at place 0. */
struct known_stack *known_stacks_forget(struct known_stacks *known);

/* Notes that the stack just walked came after `previous`, and returns its record. */
struct known_stack *known_stack_add(struct known_stack *previous, const struct last_stack *last,
                                    const struct call_site *site);

bool known_stack_modules_are_loaded(const struct known_stack *stack);

static inline struct known_stacks *known_stacks_around(const struct known_stack *stack)
{
    return (struct known_stacks *)((uintptr_t)stack & -(uintptr_t)KNOWN_STACKS_BYTES);
}

static inline struct known_stack *known_stacks_at(struct known_stacks *known, known_place place)
{
    return (struct known_stack *)(known->arena + (size_t)place * KNOWN_STACK_GRAIN);
}

static inline known_place *known_stack_successor(struct known_stack *stack,
                                                 const struct call_site *site)
{
    return &stack->successors[(uint32_t)(uintptr_t)site * 0x9e3779b1U >> (32 - SUCCESSOR_BITS)];
}

/* Whether every slot holds what it held. The stack's modules are a separate matter. */
ALWAYS_INLINE bool known_stack_is_intact(const struct known_stack *stack,
                                         const struct call_site *site)
{
    if (UNLIKELY(stack->site != site))
        return false;
    const uintptr_t *words = (const uintptr_t *)site, *value = stack->values;
    const uintptr_t *const end = value + stack->check_count;
    const uint16_t *slot = (const uint16_t *)end;
    uintptr_t difference = 0;
    do {
#pragma GCC unroll CHECKS_PER_ROUND
        for (size_t i = 0; i < CHECKS_PER_ROUND; i++)
            difference |= words[slot[i]] ^ value[i];
        slot += CHECKS_PER_ROUND;
        value += CHECKS_PER_ROUND;
    } while (value < end);
    return !difference;
}

/* Goes on from `previous` to the stack at `place`. What followed that one last time is fetched into
 * the cache while the program runs. */
static inline struct known_stack *known_stack_move(struct known_stack *previous, known_place place)
{
    struct known_stacks *known = known_stacks_around(previous);
    struct known_stack *stack = known_stacks_at(known, place);
    previous->latest_successor = place;
    const char *next = (const char *)known_stacks_at(known, stack->latest_successor);
#pragma GCC unroll PREFETCHED_GRAINS
    for (size_t line = 0; line < PREFETCHED_GRAINS; line++)
        __builtin_prefetch(next + line * KNOWN_STACK_GRAIN);
    return stack;
}

/* The present stack, if it is the one that `previous` foretells; else null. */
ALWAYS_INLINE struct known_stack *known_stack_next(struct known_stack *previous,
                                                   const struct call_site *site)
{
    known_place place = *known_stack_successor(previous, site);
    struct known_stack *stack = known_stack_move(previous, place);
    return known_stack_is_intact(stack, site) ? stack : NULL;
}
