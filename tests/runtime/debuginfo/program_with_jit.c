/* A program with a GDB JIT interface of its own, in the plain layout. Its code calls ours, and it
 * exits with 0 only if its list is untouched afterwards. */
#include "toy_jit.h"

#include <stdio.h>
#include <stdlib.h>

void mixed_stack_call(void (*callee)(void));
void mixed_stack_print(void);

struct plain_entry {
    struct plain_entry *next, *previous;
    void *file;
    size_t size;
};

struct plain_descriptor {
    uint32_t version, action;
    struct plain_entry *acted_on, *first;
} __jit_debug_descriptor = {.version = 1};

static int notifications;

__attribute__((noinline)) void __jit_debug_register_code(void)
{
    __asm__ volatile("" ::: "memory");
    notifications++;
}

static void call_ours(void)
{
    mixed_stack_call(mixed_stack_print);
}

int main(void)
{
    static struct plain_entry entry;
    struct toy_method *method = toy_compile(1);
    snprintf(method->name, sizeof method->name, "programs_own");
    struct shake_debuginfo *info = shake_debuginfo_new();
    toy_describe(method, info);
    if (shake_debuginfo_write(info, SHAKE_DEBUGINFO_ELF, &entry.file, &entry.size) != 0)
        abort();
    shake_debuginfo_free(info);
    __jit_debug_descriptor = (struct plain_descriptor){1, 1, &entry, &entry};
    __jit_debug_register_code();

    toy_run(method, call_ours);
    free(method);
    return __jit_debug_descriptor.first != &entry || __jit_debug_descriptor.acted_on != &entry ||
           entry.next || entry.previous || notifications != 1;
}
