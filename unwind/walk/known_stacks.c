/* Records the stacks that a busy thread has had. */
#include "known_stacks.h"

#include <stdatomic.h>
#include <string.h>

/* Bounds the memory that a process spends on known stacks, whatever its number of threads. */
enum {
    MOST_THREADS = 8
};

_Static_assert(sizeof(struct known_stacks) <= KNOWN_STACKS_BYTES, "they fit their mapping");

struct known_stacks *known_stacks_create(void)
{
    static atomic_int created;
    int number = created < MOST_THREADS ? created++ : MOST_THREADS;
    if (number >= MOST_THREADS)
        return NULL;
    /* Huge pages are resident as a whole, so only the first thread gets them. */
    return (number == 0 ? memory_map_huge : memory_map_aligned)(KNOWN_STACKS_BYTES);
}

struct known_stack *known_stacks_forget(struct known_stacks *known)
{
    if (known->used_grains) {
        memset(known->by_id, 0, sizeof known->by_id);
        memset(known->by_start, 0, sizeof known->by_start);
    }
    known->used_grains = 1;
    struct known_stack *none = known_stacks_at(known, 0);
    *none = (struct known_stack){0};
    return none;
}

bool known_stack_prove_modules(const struct known_stack *stack)
{
    for (size_t i = 0; i < KNOWN_TRANSIENTS && stack->transients[i]; i++)
        if (!transient_is_loaded(stack->transients[i]))
            return false;
    return true;
}

static bool list_transients(struct known_stack *stack, const struct last_stack *last)
{
    for (size_t use = 0; use < last->transient_count; use++) {
        uint16_t module = (uint16_t)last->transients[use].module;
        size_t i = 0;
        while (i < KNOWN_TRANSIENTS && stack->transients[i] && stack->transients[i] != module)
            i++;
        if (i == KNOWN_TRANSIENTS)
            return false;
        stack->transients[i] = module;
    }
    return true;
}

static known_check check_of(const struct call *call, const uintptr_t *slot, uintptr_t value)
{
    return (known_check){.bits = value << 16 | ((uintptr_t)slot - (uintptr_t)call) / sizeof *slot};
}

/* The call's own words count as slots. Where it is a copy, it has the stack pointer as a third. */
enum {
    CALL_HOLDS_SP = sizeof(struct call) > RECORD_BYTES
};

static void list_checks(struct known_stack *stack, const struct last_stack *last)
{
    const struct call *call = stack->call;
    known_check *check = stack->checks;
    *check++ = check_of(call, &call->pc, call->pc);
    for (size_t i = last->innermost + 1; i <= OUTERMOST; i++)
        *check++ = check_of(call, last_stack_slot(last, i), last->pc[i]);
    for (size_t i = 0; i < last->saved_fp_count; i++)
        *check++ = check_of(call, last->saved_fps[i].slot, last->saved_fps[i].value);
    if (CALL_HOLDS_SP)
        *check++ = check_of(call, (const uintptr_t *)call + RECORD_WORDS, call_sp(call));
    /* The padding checks the call's own frame pointer if the walk used it, or else its pc again. */
    const uintptr_t *own = last->needed_fp[last->innermost] ? &call->fp : &call->pc;
    while (check < stack->checks + stack->check_count)
        *check++ = check_of(call, own, *own);
}

static size_t grains_for(size_t checks)
{
    size_t size = sizeof(struct known_stack) + checks * sizeof(known_check);
    return (size + KNOWN_STACK_GRAIN - 1) / KNOWN_STACK_GRAIN;
}

/* Returns 0 for a stack that does not fit the format. */
static known_ref record(struct known_stacks *known, const struct last_stack *last,
                        const struct call *call)
{
    size_t depth = last_stack_depth(last), count = last->saved_fp_count;
    if (call_sp(call) < (uintptr_t)call ||
        last->sp[OUTERMOST] - (uintptr_t)call > UINT16_MAX * sizeof(uintptr_t) ||
        (count && last->saved_fps[count - 1].slot < &call->fp))
        return 0;
    count += depth + CALL_HOLDS_SP + (last->needed_fp[last->innermost] != 0);
    count = (count + CHECKS_PER_ROUND - 1) / CHECKS_PER_ROUND * CHECKS_PER_ROUND;

    known_ref ref = (known_ref)known->used_grains;
    struct known_stack *stack = known_stacks_at(known, ref);
    *stack = (struct known_stack){.call = call,
                                  .id = last->hash[last->innermost],
                                  .depth = (uint16_t)depth,
                                  .check_count = (uint16_t)count};
    list_checks(stack, last);
    /* An address of over 48 bits would have been cut short. */
    if (!list_transients(stack, last) || !known_stack_is_intact(stack, call))
        return 0;
    known->used_grains += grains_for(count);
    return ref;
}

struct known_stack *known_stack_add(struct known_stack *previous, struct last_stack *last,
                                    const struct call *call, uint64_t id, known_ref *by_start)
{
    enum {
        MOST_CHECKS = 2 * CAPTURE_REMEMBERED_DEPTH + CHECKS_PER_ROUND
    };
    struct known_stacks *known = known_stacks_around(previous);
    if (known->used_grains + grains_for(MOST_CHECKS) > KNOWN_STACK_GRAINS)
        previous = known_stacks_forget(known);

    uint64_t key = id ^ (uintptr_t)call / 16;
    struct sighting *seen = &known->by_id[key % KNOWN_STACK_IDS];
    uint16_t tag = (uint16_t)(key / KNOWN_STACK_IDS);
    if (seen->tag != tag) {
        *seen = (struct sighting){tag, 0};
        return known_stacks_at(known, 0);
    }
    /* The record is cold, so it is not read now. It may be another stack's, or the same calls may
     * lie elsewhere after alloca or in a module loaded anew. That shows when its forecast fails. */
    known_ref *successor = successor_for(&previous->successors, call);
    if (!seen->ref || seen->ref == *successor)
        seen->ref = last_stack_update(last, call) ? record(known, last, call) : 0;
    previous->latest_successor = *successor = *by_start = seen->ref;
    struct known_stack *stack = known_stacks_at(known, seen->ref);
    __builtin_prefetch(stack);
    return stack;
}
