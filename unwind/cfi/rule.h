/* How to step out of the frame at one address, in eight bytes. */
#pragma once

#include "unwind/base/registers.h"

#include <stdbool.h>
#include <stdint.h>

enum rule_kind {
    RULE_UNAVAILABLE, /* not known, or the isolated library could not be asked; never cached */

    /* The caller's stack pointer (the CFA) is a register plus the rule's offset. The return address
     * is the word below it, or below the rule's gap. */
    RULE_FROM_SP,
    RULE_FROM_FP,
    RULE_LEAF, /* as from sp, but the link register and the frame pointer are as they came */

    RULE_OUTERMOST, /* its CFI says that nothing called it */
    RULE_ENTRY,     /* outermost too: a function's start posing as a return address (makecontext) */
    RULE_SIGNAL,    /* a ucontext_t at SIGNAL_CONTEXT_OFFSET holds the next frame */
    RULE_GENERAL,   /* libunwind has to take the step */
    RULE_NO_CFI,
    RULE_DAMAGED,
    RULE_STACK_SWITCH, /* its CFI is known to be wrong, and so may its frame pointer be */

    /* These two are never cached. */
    RULE_GENERATED, /* code outside every module */
    RULE_NOT_CODE,
};

/* In place of the offset from sp at which a frame keeps the address of its dex pc. */
enum {
    NO_DEX_POINTER = -1
};

/* A frame pointer that is saved further from the return address than this takes the general step.
 */
enum {
    RULE_DEEPEST_FP_WORD = 16
};

struct __attribute__((aligned(8))) rule {
    uint8_t kind : 6;           /* enum rule_kind */
    uint8_t is_transient : 1;   /* its module can be unloaded, so prove that it is still there */
    uint8_t is_provisional : 1; /* the module's file could not be opened yet; never cached */
    uint8_t fp_word : 6; /* the caller's frame pointer is so many words below the gap; 0: as is */
    uint8_t follows_call : 1; /* a call instruction ends here, so a guess may too */
    uint8_t sets_fp : 1; /* with a link register: the frame pointer is known to be this frame's */
    uint16_t module;     /* its index, or 0 */
    union {              /* for rule_offset and rule_gap */
        int32_t offset;
        struct { /* with a link register */
            uint16_t offset_words, gap_words;
        };
    };
};

_Static_assert(sizeof(struct rule) == sizeof(uint64_t), "a rule is read with one load");

/* Whether the rule needs nothing but the stack pointer. It compiles to one comparison of a byte. */
static inline bool rule_is_plain(struct rule rule)
{
    return rule.kind == RULE_FROM_SP && !rule.is_transient && !rule.is_provisional;
}

/* Whether the return address is on the stack, at a place that the rule tells. */
static inline bool rule_is_simple(struct rule rule)
{
    return rule.kind == RULE_FROM_SP || rule.kind == RULE_FROM_FP;
}

static inline uintptr_t rule_offset(struct rule rule)
{
    return HAS_LINK_REGISTER ? rule.offset_words * sizeof(uintptr_t) : (uintptr_t)rule.offset;
}

/* How many bytes of the frame lie above its return address. */
static inline uintptr_t rule_gap(struct rule rule)
{
    return HAS_LINK_REGISTER ? rule.gap_words * sizeof(uintptr_t) : 0;
}

/* Returns whether both fit. */
static inline bool rule_set_sizes(struct rule *rule, uintptr_t offset, uintptr_t gap)
{
    if (HAS_LINK_REGISTER) {
        rule->offset_words = (uint16_t)(offset / sizeof offset);
        rule->gap_words = (uint16_t)(gap / sizeof gap);
    } else {
        rule->offset = (int32_t)(offset & INT32_MAX & -sizeof offset);
    }
    return rule_offset(*rule) == offset && rule_gap(*rule) == gap;
}

static inline uintptr_t rule_cfa(struct rule rule, uintptr_t base)
{
    return base + rule_offset(rule);
}

static inline uintptr_t rule_return_slot(struct rule rule, uintptr_t cfa)
{
    return cfa - rule_gap(rule) - sizeof(uintptr_t);
}

static inline uintptr_t rule_fp_slot(struct rule rule, uintptr_t cfa)
{
    return cfa - rule_gap(rule) - rule.fp_word * sizeof(uintptr_t);
}

/* A call that a function's first instruction has made keeps that function's link register in the
 * word below its stack pointer. Its pc is told from real return addresses by being odd. */
static inline struct rule rule_for_return_address(struct rule rule, uintptr_t pc)
{
    if (HAS_LINK_REGISTER && rule.kind == RULE_LEAF && pc % INSTRUCTION_ALIGNMENT &&
        !rule_offset(rule))
        rule.kind = RULE_FROM_SP;
    return rule;
}

/* A frame record is a saved frame pointer with the return address above it. */
enum {
    RECORD_WORDS = 2,
    RECORD_BYTES = RECORD_WORDS * sizeof(uintptr_t)
};
