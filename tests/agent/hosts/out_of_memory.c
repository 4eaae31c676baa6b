/* Forbids itself any new address space, and a waiting thread then allocates until malloc
 * returns null and frees it all. A preloaded tool must survive the failure of its own mmap and
 * malloc calls. */
#define OWN_VICTIM_ALLOC
#include "host.h"

#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/resource.h>

static sem_t limited;

OWN_FRAME static void **victim_alloc(void **previous)
{
    void **block = malloc(VICTIM_SIZE);
    if (block)
        *block = previous;
    return block;
}

static void *worker(void *arg)
{
    void **list = NULL, **block;
    sem_wait(&limited);
    for (int i = 0; i < 100000 && (block = victim_alloc(list)); i++)
        list = block;
    while (list) {
        block = *list;
        free(list);
        list = block;
    }
    return NULL;
}

int main(void)
{
    struct rlimit old;
    pthread_t thread;
    mallopt(M_ARENA_MAX, 1);
    sem_init(&limited, 0, 0);
    pthread_create(&thread, NULL, worker, NULL);
    getrlimit(RLIMIT_AS, &old);
    setrlimit(RLIMIT_AS, &(struct rlimit){4096, old.rlim_max});
    sem_post(&limited);
    pthread_join(thread, NULL);
    setrlimit(RLIMIT_AS, &old);
    return report_ok();
}
