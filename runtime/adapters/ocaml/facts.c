/* What the command knows of OCaml. */
#include "runtime/adapters/runtime_facts.h"

static const char unrooted[] = "The collector updates only the roots that it knows. Register a "
                               "stub's values with CAMLparam and CAMLlocal, and take pointers such "
                               "as String_val anew after each allocation.";
static const char stored[] = "Register that place with caml_register_generational_global_root.";

const struct runtime_facts ocaml_facts = {
    .title = "OCaml",
    .functions = "caml_@(alloc?(_small|_string|_tuple|_some|_array|_float_array|_custom*|_final|"
                 "_initialized_string|_sprintf)|copy_@(string*|double|int32|int64|nativeint)|"
                 "callback*|enter_blocking_section|modify|initialize|string_length)",
    .if_freed = {[HOLDER_NONE] = unrooted, [HOLDER_HEAP] = stored, [HOLDER_GLOBAL] = stored},
    .if_moved = unrooted,
};
