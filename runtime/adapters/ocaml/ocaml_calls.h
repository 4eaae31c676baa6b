/* The instructions with which OCaml code calls a C function that may allocate. */
#pragma once

#include "ocaml_code.h"
#include "unwind/patch/patcher.h"

/* The C function of the call that `descriptor` describes, or 0 if it is another kind of call.
 * Async-signal-safe. */
uintptr_t ocaml_call_target(const struct ocaml_descriptor *descriptor);

/* Makes that call lead to `relay`, which is from detour_relay. */
void ocaml_call_redirect(struct patcher *patcher, const struct dynamic_table *module,
                         const struct ocaml_descriptor *descriptor, uintptr_t relay);
