/* Allocates, loads a library, and starts and ends threads, until there is a file named "stop". */
#include "scene.h"

#include <dlfcn.h>

static void *allocate(void *unused)
{
    for (size_t size = 1; size < 20000; size += 7) {
        char *volatile block = malloc(size);
        block[size - 1] = 1;
        free(block);
    }
    return unused;
}

static void *load(void *unused)
{
    void *library = dlopen("libm.so.6", RTLD_NOW);
    CHECK(library && dlclose(library) == 0);
    return unused;
}

int main(void)
{
    say_ready();
    while (access("stop", F_OK) != 0) {
        pthread_t allocator = start_thread("allocator", allocate, NULL);
        pthread_t loader = start_thread("loader", load, NULL);
        allocate(NULL);
        pthread_join(allocator, NULL);
        pthread_join(loader, NULL);
    }
    puts("ok");
    return 0;
}
