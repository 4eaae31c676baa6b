/* Reads names and source positions out of R's objects. It calls nothing in R. */
#pragma once

#include "r_api.h"
#include "runtime_memory.h"

/* What a call names: `left`, or else `left`, `infix` and `right`, as in stats::lm or self$run.
 * All are symbols, which R never frees, or 0. */
struct r_callee {
    r_object left, infix, right;
};

/* Makes the symbols that the functions below look for. Call it where R may allocate. */
void r_source_prepare(void);

struct r_callee r_call_callee(enum access access, r_object call);
void r_callee_name(enum access access, struct r_callee callee, char *name, size_t size);

/* The srcref of the instruction at `position` in a function's bytecode, or 0. */
r_object r_bytecode_srcref(enum access access, r_object bytecode, size_t position);

/* These three accept any object, and give 0 or no text for one of another kind. */
uint32_t r_srcref_line(enum access access, r_object srcref);
r_object r_srcref_file(enum access access, r_object srcref);
struct runtime_text r_file_path(enum access access, r_object file);
