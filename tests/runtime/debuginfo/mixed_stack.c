/* A library that calls back through two of our generated methods: `outer` is packed, and `inner`
 * lies in a hole of that pack. jit_tools_test.sh puts another JIT's code around and inside them. */
#include "toy_jit.h"

#include <stackshake/names.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    METHODS = 9,
    MAX_FRAMES = 64,
};

static struct toy_method *methods, *outer, *inner;
static void (*innermost)(void);

static struct toy_method *renamed(struct toy_method *method, const char *name, uint32_t line)
{
    snprintf(method->name, sizeof method->name, "%s", name);
    snprintf(method->file, sizeof method->file, "Main.java");
    method->call_line = line;
    return method;
}

static void run_inner(void)
{
    toy_run(inner, innermost);
}

void mixed_stack_call(void (*callee)(void))
{
    methods = toy_compile(METHODS);
    outer = renamed(&methods[METHODS - 1], "Main.outer", 19);
    inner = renamed(&methods[METHODS / 2], "Main.inner", 42);
    for (size_t i = 0; i < METHODS; i++)
        if (&methods[i] != inner)
            toy_register(&methods[i], 0);
    if (shake_jit_pack() != 0)
        abort();
    toy_register(inner, 0);

    innermost = callee;
    toy_run(outer, run_inner);
    for (size_t i = 0; i < METHODS; i++)
        if (shake_jit_unregister(methods[i].id) != 0)
            abort();
    free(methods);
}

void mixed_stack_print(void)
{
    void *pcs[MAX_FRAMES];
    int depth = shake_backtrace(pcs, MAX_FRAMES);
    struct shake_namer *namer = shake_namer_new();
    printf("stackshake:");
    for (int i = 0; i < depth; i++) {
        struct shake_name name;
        shake_name_pc(namer, pcs[i], &name, sizeof name, 1);
        printf(" %s", name.function ? name.function : "?");
    }
    printf("\n");
    fflush(stdout);
    shake_namer_free(namer);
}
