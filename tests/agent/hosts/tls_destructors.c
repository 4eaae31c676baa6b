/* Starts 1000 threads in turn, half of which first allocate in the last round of their key
 * destructors, and checks that the address space did not balloon. A preloaded tool must not
 * use its per-thread state after freeing it, nor leak state created that late. */
#include "host.h"

#include <limits.h>
#include <pthread.h>

static pthread_key_t key;
static __thread long allocate_from_round;

static void destructor(void *value)
{
    long round = (long)value;
    if (round >= allocate_from_round)
        victim_alloc();
    if (round < PTHREAD_DESTRUCTOR_ITERATIONS)
        pthread_setspecific(key, (void *)(round + 1));
}

static void *worker(void *late)
{
    if (late)
        allocate_from_round = PTHREAD_DESTRUCTOR_ITERATIONS;
    else
        victim_alloc();
    pthread_setspecific(key, (void *)1);
    return NULL;
}

static long run_threads_and_measure_mib(long count)
{
    for (long i = 0; i < count; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, worker, (void *)(i & 1)))
            exit(SETUP_FAILED);
        pthread_join(thread, NULL);
    }
    char pages[32];
    FILE *f = fopen("/proc/self/statm", "r");
    if (!f || !fgets(pages, sizeof pages, f))
        exit(SETUP_FAILED);
    fclose(f);
    return strtol(pages, NULL, 10) / 256;
}

int main(void)
{
    victim_alloc();
    pthread_key_create(&key, destructor);
    long before = run_threads_and_measure_mib(10);
    long growth = run_threads_and_measure_mib(1000) - before;
    if (growth > 32) {
        printf("address space grew by %ld MiB\n", growth);
        return 1;
    }
    return report_ok();
}
