/* The OCaml runtime in this process, and its values. */
#pragma once

#include "runtime/adapters/adapter.h"

typedef uintptr_t ocaml_value;

enum {
    OCAML_UNIT = 1,
    OCAML_TAG_CLOSURE = 247,
    OCAML_TAG_ABSTRACT = 251, /* the first whose fields the collector does not read */
    OCAML_TAG_STRING = 252,
    OCAML_TAG_FLOAT = 253,
    OCAML_TAG_FLOAT_ARRAY = 254,
    OCAML_TAG_CUSTOM = 255,
    OCAML_SIZE_SHIFT = 10, /* in a block's header */
};

static inline bool ocaml_is_immediate(ocaml_value value)
{
    return value & 1;
}

struct ocaml_runtime {
    const struct module *module;
    bool has_domains;        /* 5.0 and later */
    bool has_long_locations; /* 5.2 and later pack a source position differently */
    const intptr_t *modules_started;
    uintptr_t c_call; /* the glue through which OCaml code calls C */
    void (*minor_collection)(void);
    void (*finish_major_cycle)(int compacts);
    void (*compute_statistics)(uint64_t *statistics); /* null in OCaml 4 */
    void (*register_global_root)(ocaml_value *root);
    void (*remove_global_root)(ocaml_value *root);
    ocaml_value (*alloc_shr)(size_t words, unsigned tag);
};

extern __attribute__((visibility("hidden"))) struct ocaml_runtime ocaml;
extern const struct adapter ocaml_adapter;

static inline void *ocaml_variable(const char *name)
{
    return adapter_variable(ocaml.module, name) ?: adapter_any_symbol(ocaml.module, name);
}
