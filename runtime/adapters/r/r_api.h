/* The parts of libR that the adapter uses, and the layout of its objects. They are declared here so
 * that one build serves every version, without R's headers. */
#pragma once

#include "runtime/adapters/adapter.h"

typedef uintptr_t r_object; /* SEXP */

/* SEXPTYPE */
enum r_type {
    R_NIL = 0,
    R_SYMBOL = 1,
    R_PAIR = 2,
    R_ENVIRONMENT = 4,
    R_CALL = 6,
    R_CHARACTERS = 9,
    R_LOGICALS = 10,
    R_INTEGERS = 13,
    R_DOUBLES = 14,
    R_COMPLEXES = 15,
    R_STRINGS = 16,
    R_LIST = 19,
    R_EXPRESSIONS = 20,
    R_BYTECODE = 21,
    R_BYTES = 24,
    R_FREED = 31,
};

/* Bits of an object's first word. */
enum {
    R_TYPE_MASK = 0x1f,
    R_ALTERNATIVE = 1 << 7, /* ALTREP: its data is elsewhere */
    R_MARKED = 1 << 24,     /* it has survived a collection */
    R_SIZE_CLASS_SHIFT = 29,
    R_SIZE_CLASS_MASK = 7,
};

/* Offsets in an object, in bytes. A symbol's name and an environment's frame lie where a pair's
 * head does, and an environment's hash table where its tag does. */
enum {
    R_REFERENCES = 4, /* 16 bits */
    R_ATTRIBUTES = 8,
    R_NEXT_NODE = 16,
    R_PREVIOUS_NODE = 24,
    R_HEAD = 32,
    R_TAIL = 40,
    R_TAG = 48,
    R_PAIR_BYTES = 56,
    R_LENGTH = 32,
    R_DATA = 48,
    R_LARGEST_NODE_DATA = 128, /* a vector with more is a block from malloc */
};

#define R_FUNCTIONS(FUNCTION)                                                                      \
    FUNCTION(r_object, R_ParseEvalString, (const char *, r_object))                                \
    FUNCTION(void, R_PreserveObject, (r_object))                                                   \
    FUNCTION(r_object, Rf_allocVector3, (unsigned, ptrdiff_t, void *))                             \
    FUNCTION(void, Rf_begincontext,                                                                \
             (void *, int, r_object, r_object, r_object, r_object, r_object))                      \
    FUNCTION(r_object, Rf_cons, (r_object, r_object))                                              \
    FUNCTION(r_object, Rf_install, (const char *))                                                 \
    FUNCTION(r_object, Rf_protect, (r_object))                                                     \
    FUNCTION(const char *, Rf_type2char, (unsigned))                                               \
    FUNCTION(void, Rf_unprotect, (int))

#define R_VARIABLES(VARIABLE)                                                                      \
    VARIABLE(R_BaseEnv)                                                                            \
    VARIABLE(R_CStackStart)                                                                        \
    VARIABLE(R_GlobalContext)                                                                      \
    VARIABLE(R_InBCInterpreter)                                                                    \
    VARIABLE(R_NilValue)                                                                           \
    VARIABLE(R_Srcref)

struct r_api {
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations */
#define DECLARE_FUNCTION(result, name, parameters) result(*name) parameters;
#define DECLARE_VARIABLE(name) uintptr_t *name;
    /* NOLINTEND(bugprone-macro-parentheses) */
    R_FUNCTIONS(DECLARE_FUNCTION)
    R_VARIABLES(DECLARE_VARIABLE)
#undef DECLARE_FUNCTION
#undef DECLARE_VARIABLE
    const struct module *module;
};

#pragma GCC visibility push(hidden)
extern struct r_api r;
extern const struct adapter r_adapter;
#pragma GCC visibility pop
