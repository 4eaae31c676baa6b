/* Tier 1: each thread remembers its last stack, and walks only the frames that are new.
 *
 * A walk from some frame outwards is a function of that frame's stack pointer, pc and frame
 * pointer, of the stack slots that it reads, and of the rules. So a capture checks from the outside
 * in which kept frames still have their slots intact (independent loads, which overlap), then walks
 * from the inside (dependent loads, which do not) until it meets one of them. */
#include "last_stack.h"

#include "private_call.h"
#include "rule_cache.h"
#include "stack_hash.h"
#include "thread_pool.h"
#include "thread_stack.h"

#include <string.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Kept frames have the indexes from `innermost` to DEPTH, so their pcs lie in backtrace order.
 * The index on either side of them is a sentinel. */
enum {
    DEPTH = CAPTURE_REMEMBERED_DEPTH,
    BEYOND = DEPTH + 1,
    SLOTS = DEPTH + 2
};

/* Where a kept frame saved a frame pointer that an outer frame's rule then used. */
struct saved_fp {
    size_t frame;
    const uintptr_t *slot;
    uintptr_t value;
};

/* The outermost of a run of kept frames in a module that can be unloaded. */
struct transient_use {
    uint32_t frame;
    uint32_t module;
};

struct new_frame {
    uintptr_t sp, pc;
    struct rule rule;
};

struct last_stack {
    struct stack_range range;
    size_t innermost;
    size_t saved_fp_count, transient_count;
    uintptr_t sp[SLOTS];
    uintptr_t pc[SLOTS];
    uint64_t hash[SLOTS]; /* of this frame and all outer ones */
    uintptr_t
        needed_fp[SLOTS]; /* what the walk from here on took it to be, or 0 if it had no use */
    struct saved_fp saved_fps[DEPTH];
    struct transient_use transients[DEPTH];
    struct new_frame new_frames[DEPTH];
};

static struct thread_pool pool = {.block_size = sizeof(struct last_stack)};
static THREAD_LOCAL struct thread_claim claim;

/* Null while a capture is using it, so that a signal handler's capture stays out. */
static THREAD_LOCAL struct last_stack *idle_stack;
static THREAD_LOCAL bool claimed;

static void forget(struct last_stack *last)
{
    last->innermost = BEYOND;
    last->saved_fp_count = last->transient_count = 0;
    last->sp[DEPTH] = 0;
    last->sp[BEYOND] = UINTPTR_MAX;
}

__attribute__((cold, noinline)) static struct last_stack *claim_for_thread(void)
{
    if (claimed || !private_library)
        return NULL;
    claimed = true;
    atomic_signal_fence(memory_order_seq_cst);
    struct last_stack *last = thread_pool_claim(&pool, &claim);
    if (last) {
        last->range = thread_stack();
        forget(last);
    }
    return last;
}

static inline struct last_stack *acquire(void)
{
    struct last_stack *last = idle_stack;
    idle_stack = NULL;
    atomic_signal_fence(memory_order_seq_cst);
    return LIKELY(last) ? last : claim_for_thread();
}

static inline void release(struct last_stack *last)
{
    atomic_signal_fence(memory_order_seq_cst);
    idle_stack = last;
}

static inline uintptr_t return_address_below(uintptr_t sp)
{
    return ((const uintptr_t *)sp)[-1];
}

/* The innermost kept frame from which every slot outwards holds what it held. */
static inline size_t first_intact(const struct last_stack *last, uintptr_t live_sp)
{
    size_t frame = DEPTH;
    while (last->sp[frame] >= live_sp && return_address_below(last->sp[frame]) == last->pc[frame])
        frame--;
    frame++;
    for (size_t i = 0; i < last->saved_fp_count && last->saved_fps[i].frame >= frame; i++)
        if (*last->saved_fps[i].slot != last->saved_fps[i].value)
            return last->saved_fps[i].frame + 1;
    return frame;
}

/* The frame pointer in the frame at `sp`, which follows the new frames up to `end`. Few rules use
 * it, so the walk does not carry it along. */
static uintptr_t live_fp(const struct call_site *site, const struct new_frame *first,
                         const struct new_frame *end, uintptr_t sp)
{
    for (; end > first; sp = (--end)->sp)
        if (end[-1].rule.fp_word)
            return *(const uintptr_t *)rule_fp_slot(end[-1].rule, sp);
    return site->fp;
}

/* Drops the kept frames inside `frame`. Fails if a module of the others has been replaced. */
static inline bool keep_from(struct last_stack *last, size_t frame)
{
    while (last->saved_fp_count && last->saved_fps[last->saved_fp_count - 1].frame < frame)
        last->saved_fp_count--;
    while (last->transient_count && last->transients[last->transient_count - 1].frame < frame)
        last->transient_count--;
    for (size_t i = 0; i < last->transient_count; i++)
        if (!module_is_loaded(module_table[last->transients[i].module]))
            return false;
    return true;
}

/* Notes what the frame just kept at `frame` depends on besides its return address. */
static void note_dependencies(struct last_stack *last, size_t frame, struct rule rule)
{
    uintptr_t cfa = last->sp[frame + 1], needed = last->needed_fp[frame + 1];
    if (needed && rule.fp_word) {
        last->saved_fps[last->saved_fp_count++] =
            (struct saved_fp){frame, (const uintptr_t *)rule_fp_slot(rule, cfa), needed};
        needed = 0;
    }
    if ((rule.kind & ~RULE_TRANSIENT) == RULE_FROM_FP)
        needed = cfa - rule_cfa(rule, 0);
    last->needed_fp[frame] = needed;

    size_t count = last->transient_count;
    if (rule.kind & RULE_TRANSIENT && (!count || last->transients[count - 1].module != rule.module))
        last->transients[last->transient_count++] =
            (struct transient_use){(uint32_t)frame, rule.module};
}

/* Puts the new frames up to `end` inside the kept `frame`. */
static inline bool splice(struct last_stack *last, size_t frame, const struct new_frame *end)
{
    if (UNLIKELY((size_t)(end - last->new_frames) >= frame || !keep_from(last, frame))) {
        forget(last);
        return false;
    }
    uint64_t hash = last->hash[frame];
    while (end > last->new_frames) {
        end--;
        frame--;
        hash = stack_hash_add_inner(hash, stack_hash_key(end->rule.module, end->pc));
        last->sp[frame] = end->sp;
        last->pc[frame] = end->pc;
        last->hash[frame] = hash;
        last->needed_fp[frame] = 0;
        if (UNLIKELY(end->rule.kind != RULE_FROM_SP || last->needed_fp[frame + 1]))
            note_dependencies(last, frame, end->rule);
    }
    last->sp[frame - 1] = 0;
    last->innermost = frame;
    return true;
}

/* As rule_cache_find, but a kind stays marked as transient. */
static struct rule find_rule(uintptr_t pc)
{
    struct rule rule = rule_cache_find(pc);
    if (rule.module && !module_table[rule.module]->permanent)
        rule.kind |= RULE_TRANSIENT;
    return rule;
}

/* Makes the kept stack the present one. */
__attribute__((always_inline)) static inline bool update(struct last_stack *last,
                                                         const struct call_site *site)
{
    uintptr_t sp = call_site_sp(site), pc = site->pc;
    if (UNLIKELY(!stack_range_has(last->range, sp)))
        return false;
    struct rule_table rules = *atomic_load_explicit(&rule_cache, memory_order_acquire);
    struct new_frame *const first = last->new_frames, *next = first;

    for (size_t kept = first_intact(last, sp);; kept++) {
        while (sp < last->sp[kept]) {
            if (UNLIKELY(next == first + DEPTH))
                return false;
            struct rule rule = rule_table_peek(rules, pc);
            uintptr_t cfa = rule_cfa(rule, sp);
            if (UNLIKELY(rule.kind != RULE_FROM_SP)) {
                if (rule.kind != RULE_FROM_FP)
                    rule = find_rule(pc);
                switch (rule.kind & ~RULE_TRANSIENT) {
                case RULE_FROM_SP:
                    cfa = rule_cfa(rule, sp);
                    break;
                case RULE_FROM_FP:
                    cfa = rule_cfa(rule, live_fp(site, first, next, sp));
                    if (cfa <= sp || cfa % sizeof cfa)
                        return false;
                    break;
                case RULE_OUTERMOST:
                    *next++ = (struct new_frame){sp, pc, rule};
                    return splice(last, BEYOND, next);
                default:
                    return false;
                }
            }
            if (UNLIKELY(cfa > last->range.top))
                return false;
            *next++ = (struct new_frame){sp, pc, rule};
            sp = cfa;
            pc = return_address_below(sp);
        }
        /* The pcs are equal too, since both came from the same intact slot. */
        uintptr_t needed_fp = last->needed_fp[kept];
        if (LIKELY(sp == last->sp[kept]) &&
            (LIKELY(!needed_fp) || needed_fp == live_fp(site, first, next, sp)))
            return splice(last, kept, next);
    }
}

struct stack_summary last_stack_summary(const struct call_site *site)
{
    struct stack_summary summary = {.end = SHAKE_END_COMPLETE};
    struct last_stack *last = acquire();
    if (UNLIKELY(!last))
        return summary;
    if (LIKELY(update(last, site))) {
        summary.id = last->hash[last->innermost];
        summary.depth = (uint32_t)(BEYOND - last->innermost);
    }
    release(last);
    return summary;
}

uint32_t last_stack_backtrace(const struct call_site *site, void **pcs, uint32_t max)
{
    uint32_t depth = 0;
    struct last_stack *last = acquire();
    if (UNLIKELY(!last))
        return 0;
    if (LIKELY(update(last, site))) {
        depth = (uint32_t)(BEYOND - last->innermost);
        depth = depth < max ? depth : max;
        memcpy(pcs, &last->pc[last->innermost], depth * sizeof *pcs);
    }
    release(last);
    return depth;
}

void last_stack_forget(void)
{
    struct last_stack *last = acquire();
    if (last) {
        forget(last);
        release(last);
    }
}
