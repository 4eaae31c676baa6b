/* Finds the stubs that OCaml code calls: on a stack, and in the whole program. */
#pragma once

#include "ocaml_runtime.h"
#include "runtime/adapters/thunks.h"

/* These two are those of struct adapter. */
bool ocaml_is_stub_library(const struct module *module);
const struct shake_frame *ocaml_find_stub(struct native_stack stack);

/* The stub that the call at `frame` has entered, or 0. Async-signal-safe. */
uintptr_t ocaml_stub_called_by(const struct shake_frame *frame);

/* Whether the collector could read the stack of `call`. It cannot beneath a [@@noalloc] stub. */
bool ocaml_stack_is_scannable(const struct call *call);

/* Tells the command of each stub that may allocate, and makes it return through `after`. */
void ocaml_stubs_wrap(thunk_hook *after);
