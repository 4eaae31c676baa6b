/* Says whether it can find libgc or C++, then loads, runs and unloads each plugin that is named. */
#include <dlfcn.h>
#include <stdio.h>
#include <sys/mman.h>

extern void *GC_malloc(size_t size) __attribute__((weak));

static void probe(void)
{
    printf("weak: %d, dlsym: %d, new: %d\n", GC_malloc != NULL,
           dlsym(RTLD_DEFAULT, "GC_malloc") != NULL, dlsym(RTLD_DEFAULT, "_Znwm") != NULL);
}

int main(int argc, char **argv)
{
    probe();
    for (int i = 1; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        if (!plugin) {
            puts(dlerror());
            return 1;
        }
        ((void (*)(void))dlsym(plugin, "plugin_run"))();
        dlclose(plugin);
        /* Takes the freed addresses, so that the next plugin lands elsewhere. */
        if (mmap(NULL, 1 << 16, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
            return 1;
    }
    return 0;
}
