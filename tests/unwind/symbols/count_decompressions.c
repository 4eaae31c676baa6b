/* Loads each plugin in turn, and prints the unwinder's count of decompressions after a walk that
 * does not pass through it, and after one that does. */
#include "unwind/walk/capture.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>

static enum shake_end end;

__attribute__((noinline)) static void walk(void)
{
    end = capture_summary(THIS_CALL(), CAPTURE_MAX_DEPTH).end;
}

int main(int argc, char **argv)
{
    if (capture_start())
        return 1;
    for (int i = 1; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW);
        if (!plugin)
            return 1;
        walk();
        printf("%s: %" PRIu64 " when loaded, ", argv[i], capture_counters().decompressions);
        ((int (*)(void (*)(void)))dlsym(plugin, "plugin_run"))(walk);
        printf("%" PRIu64 " after a %s walk through it\n", capture_counters().decompressions,
               shake_end_name(end));
    }
    return 0;
}
