/* What a register holds, as far as the collector cares, and how instructions change that. The rules
 * are those of Dalvik's verifier, quirks included, with no need for a class hierarchy. */
#pragma once

#include "runtime/dex/file/dex_opcodes.h"

typedef uint16_t register_kind;

enum {
    KIND_OTHER, /* a primitive, a conflict or nothing yet: no merge makes a reference of these */
    KIND_ZERO,  /* the constant 0, which may turn out to be null */
    KIND_REFERENCE,
    /* Plus the dimensions less one. Storing a zero in a float[] makes a float of that zero. */
    KIND_FLOAT_ARRAY,
    MAX_DIMENSIONS = 255,
    /* Plus the allocation site's number. In a constructor, `this` is site 0. */
    KIND_UNINITIALISED = KIND_FLOAT_ARRAY + MAX_DIMENSIONS,
};

struct register_state {
    const struct shake_dex *dex;
    register_kind *kinds;
    uint32_t count;
    register_kind result; /* of the last invoke */
};

static inline bool kind_is_reference(register_kind kind)
{
    return kind >= KIND_REFERENCE;
}

/* The kind of a register where two paths meet. */
static inline register_kind kind_merge(register_kind a, register_kind b)
{
    register_kind low = a < b ? a : b, high = a < b ? b : a;
    if (low == high || low == KIND_OTHER)
        return low;
    /* Dalvik does not count the first allocation site among the references here. */
    if (low == KIND_ZERO)
        return high == KIND_UNINITIALISED ? KIND_OTHER : high;
    return high < KIND_UNINITIALISED ? KIND_REFERENCE : KIND_OTHER;
}

bool method_is_constructor(const struct shake_dex *dex, uint32_t method_id);

/* Sets the registers as they are on entry. Returns false if the arguments do not fit them. */
bool register_state_enter(struct register_state *state, const struct shake_dex_method *method);

/* Runs the instruction at `code`. `site` numbers it if it is a new-instance. Returns false if it
 * uses a register or an index that does not exist. */
bool register_state_step(struct register_state *state, const uint16_t *code, uint16_t site);
