/* Loads 40 copies of a plugin with thread-local data from memory files, uses and unloads them,
 * so that the loader allocates and frees inside __tls_get_addr. A preloaded tool must not
 * re-enter __tls_get_addr from malloc or free. */
#include "host.h"

#include <pthread.h>
#include <sys/mman.h>

enum {
    COPIES = 40
};
static void *lib[COPIES];
static pthread_barrier_t step;
static int total;

static void *user(void *arg)
{
    for (int round = 0; round < 3; round++) {
        pthread_barrier_wait(&step);
        for (int i = 0; i < COPIES; i++)
            total += plugin_call(lib[i], "plugin_run");
        pthread_barrier_wait(&step);
    }
    return NULL;
}

int main(void)
{
    char path[COPIES][32];
    pthread_t thread;
    pthread_barrier_init(&step, NULL, 2);
    pthread_create(&thread, NULL, user, NULL);
    for (int i = 0; i < COPIES; i++) {
        int fd = memfd_create("plugin", 0);
        copy_into(fd, plugin_path(".so"));
        snprintf(path[i], sizeof path[i], "/proc/self/fd/%d", fd);
    }
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < COPIES; i++)
            if (!(lib[i] = dlopen(path[i], RTLD_NOW)))
                return SETUP_FAILED;
        pthread_barrier_wait(&step);
        pthread_barrier_wait(&step);
        for (int i = 0; i < COPIES; i++)
            dlclose(lib[i]);
    }
    pthread_join(thread, NULL);
    if (total != 3 * COPIES)
        return 1;
    return report_ok();
}
