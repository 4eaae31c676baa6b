/* How to step out of the frame at one address, in eight bytes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum rule_kind {
    RULE_UNAVAILABLE, /* not known, or the isolated library could not be asked; never cached */

    /* The caller's stack pointer (the CFA) is a register plus `cfa_offset`, and the return address
     * is the word below it. */
    RULE_FROM_SP,
    RULE_FROM_FP,

    RULE_OUTERMOST, /* its CFI says that nothing called it */
    RULE_ENTRY,     /* outermost too: a function's start posing as a return address (makecontext) */
    RULE_SIGNAL,    /* a ucontext_t at the stack pointer holds the next frame */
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

/* A frame pointer that is saved further from the CFA than this takes the general step. */
enum {
    RULE_DEEPEST_FP_WORD = 16
};

struct __attribute__((aligned(8))) rule {
    uint8_t kind : 6;           /* enum rule_kind */
    uint8_t is_transient : 1;   /* its module can be unloaded, so prove that it is still there */
    uint8_t is_provisional : 1; /* the module's file could not be opened yet; never cached */
    uint8_t fp_word : 7; /* the caller's frame pointer is so many words below the CFA; 0: as is */
    uint8_t follows_call : 1; /* a call instruction ends here, so a guess may too */
    uint16_t module;          /* its index, or 0 */
    int32_t cfa_offset;
};

_Static_assert(sizeof(struct rule) == sizeof(uint64_t), "a rule is read with one load");

/* Whether the rule needs nothing but the stack pointer. It compiles to one comparison of a byte. */
static inline bool rule_is_plain(struct rule rule)
{
    return rule.kind == RULE_FROM_SP && !rule.is_transient && !rule.is_provisional;
}

static inline uintptr_t rule_cfa(struct rule rule, uintptr_t base)
{
    return base + (uintptr_t)(intptr_t)rule.cfa_offset;
}

static inline uintptr_t rule_fp_slot(struct rule rule, uintptr_t cfa)
{
    return cfa - rule.fp_word * sizeof(uintptr_t);
}
