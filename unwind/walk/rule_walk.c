/* Keeps a thread's recent rules, and walks by them. */
#include "rule_walk.h"

#include "rule_cache.h"
#include "stack_hash.h"
#include "unwind/patch/detour.h"

#include <string.h>
#include <ucontext.h>

/* A slot's index tells the low bits of its return address, so a tag can differ from that in them.
 */
enum tag_kind {
    TAG_FROM_SP,
    TAG_FRAME_RECORD = 1 * INSTRUCTION_ALIGNMENT, /* the frame pointer points to one */
    TAG_OUTERMOST = 2 * INSTRUCTION_ALIGNMENT,
    TAG_NONE = RECENT_RULES / 2 * INSTRUCTION_ALIGNMENT,
};

ALWAYS_INLINE size_t slot_of(uintptr_t pc)
{
    return pc / INSTRUCTION_ALIGNMENT % RECENT_RULES;
}

ALWAYS_INLINE size_t gap_at(const struct recent_rules *recent, size_t slot)
{
    return HAS_LINK_REGISTER ? recent->gaps[slot] : 0;
}

/* The walk hashes outwards with the base's inverse, which takes one multiplication a frame. The
 * entry for the stack's depth turns that into its id. */
static uint64_t scales[CAPTURE_REMEMBERED_DEPTH + 1];

void rule_walk_start(void)
{
    scales[1] = 1;
    for (size_t depth = 2; depth <= CAPTURE_REMEMBERED_DEPTH; depth++)
        scales[depth] = scales[depth - 1] * STACK_HASH_BASE;
}

/* A tag of 0 matches nothing, except in the first slots. */
void recent_rules_forget(struct recent_rules *recent)
{
    if (recent->loader_stamp)
        memset(recent->rules, 0, sizeof recent->rules);
    recent->loader_stamp = 0;
    for (size_t slot = 0; slot <= slot_of(TAG_OUTERMOST); slot++)
        recent->rules[slot].tag = TAG_NONE;
}

static bool is_sure_to_stay(struct recent_rules *recent, struct rule rule)
{
    if (!rule.is_transient)
        return !rule.is_provisional;
    uint64_t stamp = recent->loader_stamp ?: loader_stamp();
    if (rule.is_provisional || module_proved_at[rule.module] != stamp)
        return false;
    recent->loader_stamp = stamp;
    return true;
}

static enum tag_kind kind_of(struct rule rule)
{
    bool fits = rule_offset(rule) <= UINT16_MAX - RULE_DEEPEST_FP_WORD * sizeof(uintptr_t);
    if (rule.kind == RULE_FROM_SP && fits)
        return TAG_FROM_SP;
    if (rule.kind == RULE_FROM_FP && fits && rule_offset(rule) == RECORD_BYTES + rule_gap(rule) &&
        rule.fp_word == RECORD_WORDS)
        return TAG_FRAME_RECORD;
    return rule.kind == RULE_OUTERMOST ? TAG_OUTERMOST : TAG_NONE;
}

/* How far below the caller's stack pointer the frame pointer is saved, or 0. */
ALWAYS_INLINE size_t fp_depth_of(struct rule rule)
{
    return rule.fp_word ? rule_gap(rule) + rule.fp_word * sizeof(uintptr_t) : 0;
}

/* Finds a rule that has no slot, and gives it one if it fits. */
__attribute__((noinline)) static struct rule fetch(struct recent_rules *recent, uintptr_t pc)
{
    struct rule rule = rule_for_return_address(rule_cache_find_in_series(recent->series, pc), pc);
    enum tag_kind kind = kind_of(rule);
    if (kind != TAG_NONE && is_sure_to_stay(recent, rule)) {
        size_t slot = slot_of(pc);
        recent->steps[slot] =
            (struct recent_step){(uint16_t)rule_offset(rule), (uint16_t)fp_depth_of(rule)};
        if (HAS_LINK_REGISTER)
            recent->gaps[slot] = (uint16_t)rule_gap(rule);
        recent->rules[slot] = (struct recent_rule){pc ^ kind, stack_hash_key(rule.module, pc)};
    }
    return rule;
}

struct walker {
    uintptr_t pc, sp;
    const uintptr_t *fp; /* where the frame pointer is saved; few rules need its value */
    uint64_t hash;
    uint32_t depth;
};

ALWAYS_INLINE void count_frame(struct walker *walker, uint64_t key, void **pcs, uint32_t max)
{
    if (walker->depth < max)
        pcs[walker->depth] = (void *)walker->pc;
    walker->depth++;
    walker->hash = walker->hash * STACK_HASH_INVERSE + key;
}

ALWAYS_INLINE bool is_too_deep(const struct walker *walker)
{
    return walker->depth >= CAPTURE_REMEMBERED_DEPTH;
}

/* Moves to the caller, whose stack pointer is `sp`. */
ALWAYS_INLINE bool step_to(struct walker *walker, uintptr_t sp, size_t gap, size_t fp_depth,
                           uintptr_t top)
{
    if (UNLIKELY(sp > top || is_too_deep(walker)))
        return false;
    /* Half of all functions save that register, so a branch would be mispredicted. */
    walker->fp = UNPREDICTABLE(fp_depth) ? (const uintptr_t *)(sp - fp_depth) : walker->fp;
    walker->sp = sp;
    walker->pc = code_address_of(((const uintptr_t *)(sp - gap))[-1]);
    return true;
}

ALWAYS_INLINE bool step_by_slot(struct walker *walker, const struct recent_rules *recent,
                                size_t slot, uintptr_t top)
{
    const struct recent_step *step = &recent->steps[slot];
    return step_to(walker, walker->sp + step->frame_bytes, gap_at(recent, slot), step->fp_depth,
                   top);
}

ALWAYS_INLINE bool step_by_record(struct walker *walker, size_t gap, uintptr_t top)
{
    const uintptr_t *record = (const uintptr_t *)*walker->fp;
    uintptr_t end = (uintptr_t)record + RECORD_BYTES;
    if (UNLIKELY(end <= walker->sp || end > top - gap || end % sizeof end || is_too_deep(walker)))
        return false;
    walker->fp = record;
    walker->sp = end + gap;
    walker->pc = code_address_of(record[1]);
    return true;
}

ALWAYS_INLINE bool step_by_rule(struct walker *walker, struct rule rule, uintptr_t top)
{
    if (!rule_is_simple(rule))
        return false;
    uintptr_t sp = rule_cfa(rule, rule.kind == RULE_FROM_SP ? walker->sp : *walker->fp);
    bool rises =
        (HAS_LINK_REGISTER && rule.kind == RULE_FROM_SP) || sp > walker->sp + rule_gap(rule);
    return rises && sp % sizeof sp == 0 &&
           step_to(walker, sp, rule_gap(rule), fp_depth_of(rule), top);
}

ALWAYS_INLINE const uintptr_t *saved_in(uintptr_t context, unsigned number)
{
    return (const uintptr_t *)(context + register_offset_in_context(number));
}

/* Passes a signal's frame, and counts the one that it has interrupted. Returns that one's rule,
 * and has taken the step already if it is a leaf's. */
ALWAYS_INLINE struct rule leave_signal(struct walker *walker, struct isolated_series *series,
                                       uintptr_t top, void **pcs, uint32_t max)
{
    uintptr_t context = walker->sp + SIGNAL_CONTEXT_OFFSET;
    if (context + sizeof(ucontext_t) > top)
        return (struct rule){.kind = RULE_UNAVAILABLE};
    uintptr_t sp = *saved_in(context, REGISTER_SP);
    if (sp <= context || sp > top || sp % sizeof sp)
        return (struct rule){.kind = RULE_UNAVAILABLE};
    walker->fp = saved_in(context, REGISTER_FP);
    walker->sp = sp;
    walker->pc = detour_pc_in_module(*saved_in(context, REGISTER_PC));
    struct rule rule = rule_cache_find_in_series(series, walker->pc + 1);
    count_frame(walker, stack_hash_key(rule.module, walker->pc), pcs, max);
    if (HAS_LINK_REGISTER && rule.kind == RULE_LEAF) {
        walker->sp = rule_cfa(rule, sp);
        walker->pc = code_address_of(*saved_in(context, REGISTER_LINK));
    }
    return rule;
}

ALWAYS_INLINE struct stack_summary walk_up(struct recent_rules *recent, uintptr_t top,
                                           const struct call *call, void **pcs, uint32_t max)
{
    const struct stack_summary failure = {0};
    struct walker walker = {call->pc, call_sp(call), &call->fp, 0, 0};
    for (;;) {
        size_t slot = slot_of(walker.pc);
        for (; LIKELY(recent->rules[slot].tag == walker.pc); slot = slot_of(walker.pc)) {
            count_frame(&walker, recent->rules[slot].key, pcs, max);
            if (!step_by_slot(&walker, recent, slot, top))
                return failure;
        }
        for (; recent->rules[slot].tag == (walker.pc ^ TAG_FRAME_RECORD);
             slot = slot_of(walker.pc)) {
            count_frame(&walker, recent->rules[slot].key, pcs, max);
            if (!step_by_record(&walker, gap_at(recent, slot), top))
                return failure;
        }
        if (recent->rules[slot].tag == (walker.pc ^ TAG_OUTERMOST)) {
            count_frame(&walker, recent->rules[slot].key, pcs, max);
            break;
        }
        if (recent->rules[slot].tag == walker.pc)
            continue;
        struct rule rule = fetch(recent, walker.pc);
        count_frame(&walker, stack_hash_key(rule.module, walker.pc), pcs, max);
        if (rule.kind == RULE_SIGNAL && rule.module) {
            rule = leave_signal(&walker, recent->series, top, pcs, max);
            if (HAS_LINK_REGISTER && rule.kind == RULE_LEAF)
                continue;
        }
        if (rule.kind == RULE_OUTERMOST)
            break;
        if (!step_by_rule(&walker, rule, top))
            return failure;
    }
    if (UNLIKELY(walker.depth > CAPTURE_REMEMBERED_DEPTH))
        return failure;
    return (struct stack_summary){walker.hash * scales[walker.depth], walker.depth,
                                  SHAKE_END_COMPLETE, false};
}

struct stack_summary rule_walk(struct recent_rules *recent, struct stack_range range,
                               const struct call *call, void **pcs, uint32_t max)
{
    if (UNLIKELY(recent->loader_stamp && recent->loader_stamp != loader_stamp()))
        recent_rules_forget(recent);
    return max ? walk_up(recent, range.top, call, pcs, max)
               : walk_up(recent, range.top, call, NULL, 0);
}

ALWAYS_INLINE bool step_if_recent(struct walker *walker, const struct recent_rules *recent,
                                  uintptr_t top)
{
    size_t slot = slot_of(walker->pc);
    if (recent->rules[slot].tag == walker->pc)
        return step_by_slot(walker, recent, slot, top);
    return recent->rules[slot].tag == (walker->pc ^ TAG_FRAME_RECORD) &&
           step_by_record(walker, gap_at(recent, slot), top);
}

uint64_t rule_walk_hash_start(const struct recent_rules *recent, struct stack_range range,
                              const struct call *call)
{
    enum {
        STEPS = 4 /* past an allocator's wrappers */
    };
    struct walker walker = {call->pc, call_sp(call), &call->fp, 0, 0};
    uint64_t hash = (uintptr_t)call;
#pragma GCC unroll STEPS
    for (int i = 0; i < STEPS; i++) {
        if (!step_if_recent(&walker, recent, range.top))
            break;
        hash = (hash ^ walker.pc) * STACK_HASH_MIXER;
    }
    return hash;
}
