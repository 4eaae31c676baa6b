/* Native frames for frames.R to stand among. */
#include <R_ext/Rdynload.h>
#include <Rinternals.h>

#include "../probe_stop.h"

static SEXP halt(void)
{
    probe_stop();
    return R_NilValue;
}

static SEXP call_back(SEXP call, SEXP environment)
{
    eval(call, environment);
    return R_NilValue;
}

static SEXP changes_while_allocating(SEXP make_garbage)
{
    SEXP name = install("finalized");
    eval(make_garbage, R_GlobalEnv);
    int before = asInteger(eval(name, R_GlobalEnv));
    allocVector(REALSXP, 2);
    return ScalarLogical(before != asInteger(eval(name, R_GlobalEnv)));
}

void R_init_probe(DllInfo *library)
{
    static const R_CallMethodDef routines[] = {
        {"halt", (DL_FUNC)halt, 0},
        {"call_back", (DL_FUNC)call_back, 2},
        {"changes_while_allocating", (DL_FUNC)changes_while_allocating, 1},
        {0},
    };
    R_registerRoutines(library, NULL, routines, NULL, NULL);
}
