/* One thread takes the program's mutex inside a dl_iterate_phdr callback while another
 * allocates holding that mutex. A preloaded tool must not make malloc wait for the loader's
 * lock. */
#include "host.h"

#include <link.h>
#include <pthread.h>
#include <semaphore.h>

static pthread_mutex_t registry = PTHREAD_MUTEX_INITIALIZER;
static sem_t in_callback;

static int note_module(struct dl_phdr_info *info, size_t size, void *arg)
{
    sem_post(&in_callback);
    pthread_mutex_lock(&registry);
    pthread_mutex_unlock(&registry);
    return 1;
}

static void *list_modules(void *arg)
{
    dl_iterate_phdr(note_module, NULL);
    return NULL;
}

int main(void)
{
    pthread_t thread;
    sem_init(&in_callback, 0, 0);
    pthread_mutex_lock(&registry);
    pthread_create(&thread, NULL, list_modules, NULL);
    sem_wait(&in_callback);
    victim_alloc();
    pthread_mutex_unlock(&registry);
    pthread_join(thread, NULL);
    return report_ok();
}
