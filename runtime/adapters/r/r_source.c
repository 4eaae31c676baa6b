/* The symbols that r_source.h looks for, and the spelling of a callee. */
#include "r_source.h"

struct r_source_symbols r_source_symbols;

void r_source_prepare(void)
{
    r_source_symbols = (struct r_source_symbols){
        .srcfile = r.Rf_install("srcfile"),
        .filename = r.Rf_install("filename"),
        .class = r.Rf_install("class"),
        .srcrefs_index = r.Rf_install("srcrefsIndex"),
        .infixes = {r.Rf_install("::"), r.Rf_install(":::"), r.Rf_install("$")},
    };
}

void r_callee_name(enum access access, struct r_callee callee, char *name, size_t size)
{
    if (!callee.left) {
        adapter_append_text(name, size, "<Anonymous>"); /* as Rprof has it */
        return;
    }
    const r_object symbols[] = {callee.left, callee.infix, callee.right};
    size_t used = 0;
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++) {
        struct runtime_text text = r_text(access, r_symbol_name(access, symbols[i]));
        runtime_copy_text(access, name + used, size - used, text);
        used += strlen(name + used);
    }
}
