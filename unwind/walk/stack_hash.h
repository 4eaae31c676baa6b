/* The hash behind stack ids. Stored site ids depend on it, so it must never change.
 *
 * It is a polynomial in the frames' keys, with the innermost as the constant term. So it can be
 * extended at either end: the last stack adds inner frames to a kept hash, and a careful walk adds
 * outer ones as it meets them, with no buffer. */
#pragma once

#include "module_table.h"

#define STACK_HASH_BASE UINT64_C(0xd1342543de82ef95)
#define STACK_HASH_INVERSE UINT64_C(0x572b5ee77a54e3bd)
_Static_assert(STACK_HASH_BASE *STACK_HASH_INVERSE == 1, "modulo 2^64");
#define STACK_HASH_MIXER UINT64_C(0x9e3779b97f4a7c15)
#define GENERATED_CODE_KEY UINT64_C(0x6a09e667f3bcc909)

static inline uint64_t stack_hash_key(uint32_t module, uintptr_t pc)
{
    unsigned __int128 product = (unsigned __int128)(pc + module_salts[module]) * STACK_HASH_MIXER;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* What a frame adds to a stack's id: the same in every run, and one constant for generated code. */
static inline uint64_t stack_hash_frame_key(const struct shake_frame *frame)
{
    bool has_module = frame->origin < MODULE_LIMIT && module_table[frame->origin];
    return has_module ? stack_hash_key(frame->origin, frame->pc) : GENERATED_CODE_KEY;
}

static inline uint64_t stack_hash_add_inner(uint64_t hash, uint64_t key)
{
    return hash * STACK_HASH_BASE + key;
}

/* A hash that grows outwards. */
struct outward_hash {
    uint64_t hash;
    uint64_t weight; /* starts at 1 */
};

static inline void stack_hash_add_outer(struct outward_hash *state, uint64_t key)
{
    state->hash += state->weight * key;
    state->weight *= STACK_HASH_BASE;
}
