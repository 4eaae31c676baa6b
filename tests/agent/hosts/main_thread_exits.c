/* The main thread leaves through pthread_exit, which empties /proc/self/maps, and the last
 * worker allocates and returns to end the process. A preloaded tool must not keep the process
 * alive with a thread of its own. */
#include "host.h"

#include <pthread.h>

static pthread_t main_thread;

static void *worker(void *arg)
{
    pthread_join(main_thread, NULL);
    usleep(20 * 1000);
    victim_alloc();
    report_ok();
    fflush(stdout);
    return NULL;
}

int main(void)
{
    pthread_t thread;
    main_thread = pthread_self();
    pthread_create(&thread, NULL, worker, NULL);
    pthread_exit(NULL);
}
