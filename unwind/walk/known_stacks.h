/* In front of the last stack: the whole stacks that a busy thread has had before, each linked to
 * those that came after it.
 *
 * Programs repeat themselves, so the previous stack and the stack pointer foretell the present one
 * more often than not. The forecast is checked against every slot that its walk read,
 * which makes it exact. No load in that check waits for another, whereas each step of a walk waits
 * for two. */
#pragma once

#include "last_stack.h"
#include "module_table.h"
#include "unwind/base/likely.h"
#include "unwind/base/memory.h"

enum {
    SUCCESSOR_BITS = 4,
    CHECKS_PER_ROUND = 8,
    KNOWN_TRANSIENTS = 4,
    KNOWN_STACK_GRAIN = 64, /* a cache line */
    KNOWN_STACKS_BYTES = 2 * HUGE_PAGE_BYTES,
    KNOWN_STACK_GRAINS = 62000,
    KNOWN_STACK_IDS = 1 << 15,
    START_BITS = 15,
};

/* Where a stack lies in the arena, in grains. The one at 0 matches nothing. */
typedef uint16_t known_ref;

/* One slot that a walk read. */
typedef union {
    uint16_t slot; /* where it lies, in words from the call */
    uint64_t bits; /* the other 48 are what it held, less any signature */
} known_check;

static inline uintptr_t known_check_value(known_check check)
{
    return check.bits >> 16;
}

/* The stacks that came right after some stack, indexed by a hash of their call's address. */
struct successors {
    known_ref at[1 << SUCCESSOR_BITS];
};

struct known_stack {
    const struct call *call;
    uint64_t id;
    struct successors successors;
    uint16_t transients[KNOWN_TRANSIENTS]; /* modules that can be unloaded; then zeros */
    known_ref latest_successor;
    uint16_t depth;
    uint16_t check_count; /* a multiple of CHECKS_PER_ROUND */
    known_check checks[]; /* of the pcs first */
};

/* All of one thread's known stacks. The struct is aligned to its size, so it can be found from the
 * address of any stack in it. Huge pages spare the TLB. */
struct known_stacks {
    struct sighting {
        uint16_t tag;  /* more bits of the id */
        known_ref ref; /* 0 until the stack is seen again: most deep ones never are */
    } by_id[KNOWN_STACK_IDS];
    known_ref by_start[1 << START_BITS]; /* the latest stack with some innermost frames */
    size_t used_grains;
    _Alignas(KNOWN_STACK_GRAIN) char arena[KNOWN_STACK_GRAINS * KNOWN_STACK_GRAIN];
};

/* Returns null once as many threads have known stacks as may. */
struct known_stacks *known_stacks_create(void);

/* Drops every known stack. Returns the record at ref 0, which matches nothing. */
struct known_stack *known_stacks_forget(struct known_stacks *known);

/* Notes that the present stack, which has this id and this entry of `by_start`, came after
 * `previous`. Returns its record. It updates `last` if it has to make one. */
struct known_stack *known_stack_add(struct known_stack *previous, struct last_stack *last,
                                    const struct call *call, uint64_t id, known_ref *by_start);

bool known_stack_prove_modules(const struct known_stack *stack);

static inline bool known_stack_modules_are_loaded(const struct known_stack *stack)
{
    return LIKELY(!stack->transients[0]) ||
           (!stack->transients[1] && module_was_proved(stack->transients[0])) ||
           known_stack_prove_modules(stack);
}

static inline struct known_stacks *known_stacks_around(const struct known_stack *stack)
{
    return (struct known_stacks *)((uintptr_t)stack & -(uintptr_t)KNOWN_STACKS_BYTES);
}

static inline struct known_stack *known_stacks_at(struct known_stacks *known, known_ref ref)
{
    return (struct known_stack *)(known->arena + (size_t)ref * KNOWN_STACK_GRAIN);
}

static inline known_ref *successor_for(struct successors *successors, const struct call *call)
{
    return &successors->at[(uint32_t)(uintptr_t)call * 0x9e3779b1U >> (32 - SUCCESSOR_BITS)];
}

/* Whether every slot holds what it held. The stack's modules are a separate matter. Meanwhile it
 * starts to fetch the stack that followed last time, which is as a rule about as deep. */
ALWAYS_INLINE bool known_stack_is_intact(const struct known_stack *stack, const struct call *call)
{
    if (UNLIKELY(stack->call != call))
        return false;
    const char *next =
        (const char *)known_stacks_at(known_stacks_around(stack), stack->latest_successor);
    __builtin_prefetch(next);
    __builtin_prefetch(next += KNOWN_STACK_GRAIN);
    const uintptr_t *words = (const uintptr_t *)call;
    const known_check *check = stack->checks, *const end = check + stack->check_count;
    do {
#pragma GCC unroll CHECKS_PER_ROUND
        for (size_t i = 0; i < CHECKS_PER_ROUND; i++)
            if (UNLIKELY(code_address_of(words[check[i].slot]) != known_check_value(check[i])))
                return false;
        check += CHECKS_PER_ROUND;
        __builtin_prefetch(next += KNOWN_STACK_GRAIN);
    } while (check < end);
    return true;
}

/* Goes on from `previous` to the stack at `ref`. */
static inline struct known_stack *known_stack_move(struct known_stack *previous, known_ref ref)
{
    previous->latest_successor = ref;
    return known_stacks_at(known_stacks_around(previous), ref);
}

static inline void known_checks_copy_round(void **restrict pcs, const known_check *restrict checks)
{
#pragma GCC unroll CHECKS_PER_ROUND
    for (size_t i = 0; i < CHECKS_PER_ROUND; i++)
        pcs[i] = (void *)known_check_value(checks[i]);
}

/* The last round overlaps the one before, so that there is no odd end to mispredict. */
static inline void known_stack_copy_pcs(const struct known_stack *stack, void **pcs, size_t count)
{
    if (UNLIKELY(count < CHECKS_PER_ROUND)) {
        for (size_t i = 0; i < count; i++)
            pcs[i] = (void *)known_check_value(stack->checks[i]);
        return;
    }
    size_t last = count - CHECKS_PER_ROUND;
    for (size_t i = 0; i < last; i += CHECKS_PER_ROUND)
        known_checks_copy_round(pcs + i, stack->checks + i);
    known_checks_copy_round(pcs + last, stack->checks + last);
}
