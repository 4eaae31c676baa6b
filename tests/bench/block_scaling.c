/* Usage: block_scaling THREADS BLOCKS BYTES ROUNDS
 * In each round, each thread allocates BLOCKS blocks and then frees them. BYTES is their size, or 0
 * for a mixture. At the end it prints the most memory that it has had resident, in KiB. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

enum {
    MAX_THREADS = 64,
    MIXED_BYTES = 256,
};

static long blocks, bytes, rounds;

static void *work(void *unused)
{
    unsigned seed = 1;
    for (long round = 0; round < rounds; round++) {
        void **list = NULL;
        for (long i = 0; i < blocks; i++) {
            void **block = malloc(bytes ? bytes : sizeof *block + rand_r(&seed) % MIXED_BYTES);
            if (!block)
                abort();
            *block = list;
            list = block;
        }
        for (void **next; list; list = next) {
            next = *list;
            free(list);
        }
    }
    return unused;
}

int main(int argc, char **argv)
{
    long count = argc == 5 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 1 || count > MAX_THREADS)
        return 2;
    blocks = strtol(argv[2], NULL, 10);
    bytes = strtol(argv[3], NULL, 10);
    rounds = strtol(argv[4], NULL, 10);
    pthread_t threads[MAX_THREADS];
    for (long i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, work, NULL) != 0)
            return 1;
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) != 0 || printf("%ld\n", usage.ru_maxrss) < 0;
}
