/* Allocates and frees between a failed call and its look at errno, on the main thread and on a
 * new one. glibc's allocator leaves errno alone here, and a preloaded tool must too. */
#include "host.h"

#include <pthread.h>

static void *check(void *arg)
{
    if (close(-1) == 0)
        exit(SETUP_FAILED);
    victim_alloc();
    if (errno != EBADF) {
        printf("errno became %d\n", errno);
        exit(1);
    }
    return NULL;
}

int main(void)
{
    pthread_t thread;
    check(NULL);
    pthread_create(&thread, NULL, check, NULL);
    pthread_join(thread, NULL);
    return report_ok();
}
