/* The methods that a program can call without defining them. */
#include "vm.h"

#include <string.h>

static value construct(const value *arguments)
{
    (void)arguments;
    return 0;
}

static value print(const value *arguments)
{
    return printf("%d\n", (int)arguments[0]);
}

static value check(const value *arguments)
{
    if (arguments[0] != arguments[1])
        fail("check failed: %d is not %d", (int)arguments[0], (int)arguments[1]);
    return 0;
}

/* Waits for a byte of input, or its end, which leaves time for a dump. */
static value await(const value *arguments)
{
    (void)arguments;
    fflush(stdout);
    (void)getchar();
    return 0;
}

method_entry *builtin_find(const char *class_descriptor, const char *name, const char *shorty)
{
    static const struct {
        const char *class_descriptor, *name, *shorty;
        method_entry *entry;
    } builtins[] = {
        {"Ljava/lang/Object;", "<init>", "V", construct},
        {"Ldexvm/Runtime;", "print", "VI", print},
        {"Ldexvm/Runtime;", "check", "VII", check},
        {"Ldexvm/Runtime;", "await", "V", await},
    };
    for (size_t i = 0; i < sizeof builtins / sizeof *builtins; i++)
        if (strcmp(class_descriptor, builtins[i].class_descriptor) == 0 &&
            strcmp(name, builtins[i].name) == 0 && strcmp(shorty, builtins[i].shorty) == 0)
            return builtins[i].entry;
    return NULL;
}
