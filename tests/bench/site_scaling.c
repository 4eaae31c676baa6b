/* Usage: site_scaling sites COUNT
 *        site_scaling threads COUNT ALLOCATIONS
 * Allocates once at each of COUNT sites, or on COUNT threads at the same thousand sites. Then it
 * prints its resident memory in KiB, while the threads are still alive. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SITE_DIGITS = 6,
    SHARED_SITES = 1000,
    THREAD_STACK_BYTES = 256 << 10,
};

static long allocations;
static pthread_barrier_t finished;

/* Each decimal digit of `site` picks one of ten calls, so each number has a stack of its own. */
__attribute__((noinline)) static void allocate_at(long site, int digits)
{
    if (digits == 0) {
        void *volatile block = malloc(16);
        free(block);
        return;
    }
    static const long powers[SITE_DIGITS] = {1, 10, 100, 1000, 10000, 100000};
#define CALL(digit)                                                                                \
    case digit:                                                                                    \
        allocate_at(site, digits - 1);                                                             \
        __asm__ volatile("# " #digit);                                                             \
        break;
    switch (site / powers[digits - 1] % 10) {
        CALL(0) CALL(1) CALL(2) CALL(3) CALL(4) CALL(5) CALL(6) CALL(7) CALL(8) CALL(9)
    }
}

static void *work(void *unused)
{
    for (long i = 0; i < allocations; i++)
        allocate_at(i % SHARED_SITES, SITE_DIGITS);
    pthread_barrier_wait(&finished);
    pause();
    return unused;
}

static void run_threads(long count)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    pthread_barrier_init(&finished, NULL, count + 1);
    for (long i = 0; i < count; i++) {
        pthread_t thread;
        if (pthread_create(&thread, &attributes, work, NULL) != 0)
            exit(1);
    }
    pthread_barrier_wait(&finished);
}

static int print_resident_memory(void)
{
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
            printf("%ld\n", strtol(line + strlen("VmHWM:"), NULL, 10));
    return !status || fclose(status);
}

int main(int argc, char **argv)
{
    long count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    if (argc == 3) {
        for (long site = 0; site < count; site++)
            allocate_at(site, SITE_DIGITS);
    } else if (argc == 4) {
        allocations = strtol(argv[3], NULL, 10);
        run_threads(count);
    } else {
        return 2;
    }
    return print_resident_memory();
}
