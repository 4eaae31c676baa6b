/* Generates code for two methods of an imagined Main.java, registers it, and prints a stack
 * that runs through it. In gdb, try `break Main.java:19`, `run` and `backtrace`. */
#include "compile.h"

#include <stackshake/debuginfo.h>
#include <stackshake/names.h>

#include <stdio.h>
#include <sys/mman.h>

enum {
    CODE_BYTES = 4096,
    MAX_FRAMES = 32,
};

static void print_stack(void)
{
    void *pcs[MAX_FRAMES];
    int depth = shake_backtrace(pcs, MAX_FRAMES);
    struct shake_namer *namer = shake_namer_new();
    for (int i = 0; namer && i < depth; i++) {
        struct shake_name name;
        shake_name_pc(namer, pcs[i], &name, sizeof name, 1);
        printf("#%d %-9s %s", i, name.module ? "native" : "generated",
               name.function ? name.function : "?");
        if (name.file)
            printf(" at %s:%u", name.file, name.line);
        putchar('\n');
    }
    shake_namer_free(namer);
}

int main(void)
{
    unsigned char *greet =
        mmap(NULL, CODE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (greet == MAP_FAILED)
        return 1;
    struct shake_debuginfo *info = shake_debuginfo_new();
    unsigned char *start = compile(info, greet, "Main.greet", 18, (const void *)print_stack);
    unsigned char *end = compile(info, start, "Main.start", 6, greet);
    __builtin___clear_cache((char *)greet, (char *)end);
    if (mprotect(greet, CODE_BYTES, PROT_READ | PROT_EXEC) != 0)
        return 1;

    uint64_t id;
    if (shake_jit_register(info, 0, &id) != 0) {
        fprintf(stderr, "%s\n", shake_debuginfo_error(info));
        return 1;
    }
    shake_debuginfo_free(info);

    ((void (*)(void))start)();

    shake_jit_unregister(id);
    munmap(greet, CODE_BYTES);
    return 0;
}
