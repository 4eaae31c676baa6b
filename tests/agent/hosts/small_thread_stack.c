/* Allocates on a thread that has the minimum stack size and about 2 KiB of it left. A
 * preloaded tool must neither use much stack inside malloc nor carry so much thread-local data
 * that the thread cannot start. */
#include "host.h"

#include <limits.h>
#include <pthread.h>

static void *worker(void *arg)
{
    pthread_attr_t attr;
    void *low;
    size_t size;
    victim_alloc();
    pthread_getattr_np(pthread_self(), &attr);
    pthread_attr_getstack(&attr, &low, &size);
    pthread_attr_destroy(&attr);
    volatile char *used = __builtin_alloca((char *)&attr - (char *)low - 2048);
    used[0] = 0;
    victim_alloc();
    return NULL;
}

int main(void)
{
    pthread_attr_t attr;
    pthread_t thread;
    pthread_attr_init(&attr);
    pthread_attr_setstacksize(&attr, PTHREAD_STACK_MIN);
    int err = pthread_create(&thread, &attr, worker, NULL);
    if (err) {
        printf("pthread_create failed with %d\n", err);
        return 1;
    }
    pthread_join(thread, NULL);
    return report_ok();
}
