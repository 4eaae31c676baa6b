/* Reads names and source positions out of R's calls, srcrefs and srcfiles, as `?srcfile` and the
 * compiler package describe them. It calls nothing in R. What a walk needs for each frame is
 * inline. */
#pragma once

#include "r_objects.h"

/* What a call names: `left`, or else `left`, `infix` and `right`, as in stats::lm or self$run.
 * All are symbols, which R never frees, or 0. */
struct r_callee {
    r_object left, infix, right;
};

extern __attribute__((visibility("hidden"))) struct r_source_symbols {
    r_object srcfile, filename, class, srcrefs_index;
    r_object infixes[3];
} r_source_symbols;

/* Makes those symbols. Call it where R may allocate. */
void r_source_prepare(void);

SPECIALISED struct r_callee r_call_callee(enum access access, r_object call)
{
    r_object function = r_take_head(access, &call);
    if (r_is(access, function, R_SYMBOL))
        return (struct r_callee){.left = function};
    r_object infix = r_take_head(access, &function);
    r_object left = r_take_head(access, &function);
    r_object right = r_take_head(access, &function);
    for (size_t i = 0; i < sizeof r_source_symbols.infixes / sizeof infix; i++)
        if (infix == r_source_symbols.infixes[i] && r_is(access, left, R_SYMBOL) &&
            r_is(access, right, R_SYMBOL))
            return (struct r_callee){left, infix, right};
    return (struct r_callee){0};
}

void r_callee_name(enum access access, struct r_callee callee, char *name, size_t size);

/* The srcref of the instruction at `position` in a function's bytecode, or 0. If it has srcrefs,
 * its last constant is a "srcrefsIndex", which maps each position to another constant. R keeps one
 * copy of each string, so that name is told by its address. */
SPECIALISED r_object r_bytecode_srcref(enum access access, r_object bytecode, size_t position)
{
    if (!r_is(access, bytecode, R_BYTECODE))
        return 0;
    r_object constants = runtime_field(access, bytecode, R_TAIL);
    r_object table = r_item(access, constants, R_LIST, r_length(access, constants, R_LIST) - 1);
    r_object class = r_attribute(access, table, r_source_symbols.class);
    if (r_item(access, class, R_STRINGS, 0) !=
        r_symbol_name(access, r_source_symbols.srcrefs_index))
        return 0;
    return r_item(access, constants, R_LIST, r_integer(access, table, position));
}

/* These three accept any object, and give 0 or no text for one of another kind. */
SPECIALISED uint32_t r_srcref_line(enum access access, r_object srcref)
{
    return r_integer(access, srcref, 0);
}

SPECIALISED r_object r_srcref_file(enum access access, r_object srcref)
{
    return r_is(access, srcref, R_INTEGERS) ? r_attribute(access, srcref, r_source_symbols.srcfile)
                                            : 0;
}

SPECIALISED struct runtime_text r_file_path(enum access access, r_object file)
{
    r_object path = r_variable(access, file, r_source_symbols.filename);
    return r_text(access, r_item(access, path, R_STRINGS, 0));
}
