/* Two threads keep loading and unloading a plugin whose constructor and destructor allocate,
 * while a third allocates. A preloaded tool must not deadlock with the loader or read a
 * library that is half mapped or already gone. */
#include "host.h"

#include <pthread.h>
#include <stdatomic.h>

static atomic_int loaders = 2;

static void *loader(void *path)
{
    for (int i = 0; i < 400; i++)
        dlclose(plugin_load(path));
    loaders--;
    return NULL;
}

int main(void)
{
    pthread_t thread[2];
    void *path = (void *)plugin_path(".so");
    for (int i = 0; i < 2; i++)
        pthread_create(&thread[i], NULL, loader, path);
    while (loaders) {
        victim_alloc();
        usleep(10);
    }
    for (int i = 0; i < 2; i++)
        pthread_join(thread[i], NULL);
    return report_ok();
}
