/* Tier 1: each thread remembers its last stack, and walks only the frames that are new.
 *
 * A walk from some frame outwards is a function of that frame's stack pointer, pc and frame
 * pointer, of the stack slots that it reads, and of the rules. So a capture checks from the outside
 * in which kept frames still have their slots intact (independent loads, which overlap), then walks
 * from the inside (dependent loads, which do not) until it meets one of them. */
#include "last_stack.h"

#include "module_table.h"
#include "rule_cache.h"
#include "stack_hash.h"
#include "unwind/base/likely.h"

void last_stack_forget(struct last_stack *last)
{
    last->innermost = BEYOND;
    last->saved_fp_count = last->transient_count = 0;
    last->sp[OUTERMOST] = 0;
    last->sp[BEYOND] = UINTPTR_MAX;
}

/* The innermost kept frame from which every slot outwards holds what it held. */
static inline size_t first_intact(const struct last_stack *last, uintptr_t live_sp)
{
    size_t frame = OUTERMOST;
    while (last->sp[frame] >= live_sp &&
           code_address_of(*last_stack_slot(last, frame)) == last->pc[frame])
        frame--;
    frame++;
    for (size_t i = 0; i < last->saved_fp_count && last->saved_fps[i].frame >= frame; i++)
        if (*last->saved_fps[i].slot != last->saved_fps[i].value)
            return last->saved_fps[i].frame + 1;
    return frame;
}

/* The frame pointer in the frame at `sp`, which follows the new frames up to `end`. Few rules use
 * it, so the walk does not carry it along. */
static uintptr_t live_fp(const struct call *call, const struct new_frame *first,
                         const struct new_frame *end, uintptr_t sp)
{
    for (; end > first; sp = (--end)->sp)
        if (end[-1].rule.fp_word)
            return *(const uintptr_t *)rule_fp_slot(end[-1].rule, sp);
    return call->fp;
}

/* Drops the kept frames inside `frame`. Fails if a module of the others has been replaced. */
static inline bool keep_from(struct last_stack *last, size_t frame)
{
    while (last->saved_fp_count && last->saved_fps[last->saved_fp_count - 1].frame < frame)
        last->saved_fp_count--;
    while (last->transient_count && last->transients[last->transient_count - 1].frame < frame)
        last->transient_count--;
    for (size_t i = 0; i < last->transient_count; i++)
        if (!transient_is_loaded(last->transients[i].module))
            return false;
    return true;
}

/* Notes what the frame to be kept at `frame` depends on besides its return address. Returns the
 * frame pointer that it needs. */
static uintptr_t note_dependencies(struct last_stack *last, size_t frame, struct rule rule)
{
    uintptr_t cfa = last->sp[frame + 1], needed = last->needed_fp[frame + 1];
    if (needed && rule.fp_word) {
        last->saved_fps[last->saved_fp_count++] =
            (struct saved_fp){frame, (const uintptr_t *)rule_fp_slot(rule, cfa), needed};
        needed = 0;
    }
    if (rule.kind == RULE_FROM_FP)
        needed = cfa - rule_offset(rule);

    size_t count = last->transient_count;
    if (rule.is_transient && (!count || last->transients[count - 1].module != rule.module))
        last->transients[last->transient_count++] =
            (struct transient_use){(uint32_t)frame, rule.module};
    return needed;
}

/* Puts the new frames up to `end` inside the kept `frame`. */
static inline bool splice(struct last_stack *last, size_t frame, const struct new_frame *end)
{
    if (UNLIKELY((size_t)(end - last->new_frames) >= frame || !keep_from(last, frame))) {
        last_stack_forget(last);
        return false;
    }
    uint64_t hash = last->hash[frame];
    uintptr_t needed_fp = last->needed_fp[frame];
    while (end > last->new_frames) {
        end--;
        if (HAS_LINK_REGISTER)
            last->gap_words[frame] = end->rule.gap_words;
        frame--;
        hash = stack_hash_add_inner(hash, end->key);
        if (UNLIKELY(!rule_is_plain(end->rule) || needed_fp))
            needed_fp = note_dependencies(last, frame, end->rule);
        last->sp[frame] = end->sp;
        last->pc[frame] = end->pc;
        last->module[frame] = end->rule.module;
        last->hash[frame] = hash;
        last->needed_fp[frame] = needed_fp;
    }
    if (HAS_LINK_REGISTER)
        last->gap_words[frame] = 0;
    last->sp[frame - 1] = 0;
    last->innermost = frame;
    return true;
}

/* Completes a new frame whose rule is not a cached, plain one. Returns its caller's stack
 * pointer, or 0 if it has no caller or the rule is not simple. */
__attribute__((noinline)) static uintptr_t
step_slowly(const struct last_stack *last, const struct call *call, struct new_frame *frame)
{
    if (frame->rule.kind == RULE_UNAVAILABLE ||
        (frame->rule.is_transient && !module_was_proved(frame->rule.module)))
        frame->rule = rule_cache_find_in_series(last->series, frame->pc);
    frame->rule = rule_for_return_address(frame->rule, frame->pc);
    frame->key = stack_hash_key(frame->rule.module, frame->pc);
    if (frame->rule.kind == RULE_FROM_SP)
        return rule_cfa(frame->rule, frame->sp);
    if (frame->rule.kind != RULE_FROM_FP)
        return 0;
    uintptr_t cfa = rule_cfa(frame->rule, live_fp(call, last->new_frames, frame, frame->sp));
    return cfa > frame->sp + rule_gap(frame->rule) && cfa % sizeof cfa == 0 ? cfa : 0;
}

/* While known stacks answer the captures, the kept frames go unused for long enough to leave the
 * processor's cache. */
ALWAYS_INLINE void prefetch_kept_frames(const struct last_stack *last)
{
    enum {
        USUAL_DEPTH = 32,
        FRAMES_PER_LINE = 8
    };
    for (size_t frame = OUTERMOST; frame > OUTERMOST - USUAL_DEPTH; frame -= FRAMES_PER_LINE) {
        __builtin_prefetch(&last->sp[frame]);
        __builtin_prefetch(&last->pc[frame]);
        __builtin_prefetch(&last->hash[frame]);
        __builtin_prefetch(&last->needed_fp[frame]);
    }
}

bool last_stack_update(struct last_stack *last, const struct call *call)
{
    uintptr_t sp = call_sp(call), pc = call->pc;
    if (UNLIKELY(!stack_range_has(last->range, sp)))
        return false;
    const struct rule_table rules = *atomic_load_explicit(&rule_cache, memory_order_acquire);
    struct new_frame *next = last->new_frames;
    prefetch_kept_frames(last);

    for (size_t kept = first_intact(last, sp);; kept++) {
        for (const uintptr_t kept_sp = last->sp[kept]; sp < kept_sp; next++) {
            if (UNLIKELY(next == last->new_frames + CAPTURE_REMEMBERED_DEPTH))
                return false;
            bool found;
            const struct rule_entry *entry = rule_table_probe(rules, pc, &found);
            const struct rule *rule = &entry->rule;
            next->sp = sp;
            next->pc = pc;
            if (LIKELY(found && rule_is_plain(*rule))) {
                next->rule = *rule;
                next->key = stack_hash_key(rule->module, pc);
                sp = rule_cfa(*rule, sp);
            } else {
                next->rule = found ? rule_entry_load(entry) : (struct rule){0};
                if (!(sp = step_slowly(last, call, next)))
                    return next->rule.kind == RULE_OUTERMOST && splice(last, BEYOND, next + 1);
            }
            if (UNLIKELY(sp > last->range.top))
                return false;
            pc = code_address_of(*(const uintptr_t *)rule_return_slot(next->rule, sp));
        }
        /* Without a link register the pcs are equal too: both came from one intact slot. */
        uintptr_t needed_fp = last->needed_fp[kept];
        if (LIKELY(sp == last->sp[kept]) && (!HAS_LINK_REGISTER || pc == last->pc[kept]) &&
            (LIKELY(!needed_fp) || needed_fp == live_fp(call, last->new_frames, next, sp)))
            return splice(last, kept, next);
    }
}

void last_stack_list(const struct last_stack *last, struct shake_frame *frames)
{
    for (size_t i = last->innermost; i <= OUTERMOST; i++)
        *frames++ =
            (struct shake_frame){.pc = last->pc[i], .sp = last->sp[i], .origin = last->module[i]};
}

const char *last_stack_check(const struct last_stack *last)
{
    if (last->innermost - 1 > OUTERMOST || last->sp[last->innermost - 1] != 0 ||
        last->sp[BEYOND] != UINTPTR_MAX)
        return "a sentinel is missing";
    for (size_t i = last->innermost; i <= OUTERMOST; i++) {
        if (last->sp[i] + (!HAS_LINK_REGISTER || i > last->innermost) > last->sp[i + 1] ||
            last->sp[i] > last->range.top)
            return "the frames do not rise to the top of the thread's stack";
        uint64_t key = stack_hash_key(last->module[i], last->pc[i]);
        if (last->hash[i] != stack_hash_add_inner(last->hash[i + 1], key))
            return "a hash is not that of its frames";
    }
    size_t outer = BEYOND;
    for (size_t i = 0; i < last->saved_fp_count; outer = last->saved_fps[i++].frame)
        if (last->saved_fps[i].frame >= outer || last->saved_fps[i].frame < last->innermost)
            return "the saved frame pointers are not those of kept frames, from the outside in";
    for (size_t i = last->innermost; i <= OUTERMOST; i++) {
        bool is_watched = module_table[last->module[i]]->permanent;
        for (size_t use = 0; use < last->transient_count; use++)
            is_watched |=
                last->transients[use].module == last->module[i] && last->transients[use].frame >= i;
        if (!is_watched)
            return "a frame's module could be unloaded unnoticed";
    }
    return NULL;
}
