/* The subject of dump.sh.
 *
 * dump_crowd THREADS: blocked threads, each 30 frames deep with a stack of its own, and on request
 * one that spins. It obeys lines on standard input, and answers each with one line:
 *
 *     time   the median milliseconds from SIGQUIT to the end of its dump
 *     spin   starts the spinning thread, and gives its id
 *     gap    the longest pause of that thread since the last "gap", in milliseconds
 *
 * dump_crowd allocate COUNT: only calls malloc and free. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    /* With pause, `blocked` and libc's two at the bottom, that makes 30. */
    OWN_FRAMES = 26,
    DUMPS = 15,
    STACK_BYTES = 64 << 10,
};

static pthread_barrier_t arrived;
static _Atomic int64_t longest_gap;
static _Atomic pid_t spinner;

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* The bits of `path` choose between two calls at each level. */
__attribute__((noipa)) static void descend(uintptr_t path, int depth)
{
    if (depth == 1) {
        pthread_barrier_wait(&arrived);
        pause();
    } else if (path & 1) {
        descend(path >> 1, depth - 1);
        __asm__ volatile("nop");
    } else {
        descend(path >> 1, depth - 1);
    }
    __asm__ volatile("");
}

static void *blocked(void *path)
{
    descend((uintptr_t)path, OWN_FRAMES);
    return NULL;
}

static void *spin(void *unused)
{
    spinner = gettid();
    for (int64_t last = now(), time;; last = time)
        if ((time = now()) - last > longest_gap)
            longest_gap = time - last;
    return unused;
}

static int compare(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* A thread that raises the signal itself goes on when the dump is out. */
static int64_t time_dumps(void)
{
    int64_t times[DUMPS];
    raise(SIGQUIT);
    for (size_t i = 0; i < DUMPS; i++) {
        int64_t start = now();
        raise(SIGQUIT);
        times[i] = now() - start;
    }
    qsort(times, DUMPS, sizeof *times, compare);
    return times[DUMPS / 2];
}

static void obey(const char *command)
{
    pthread_t thread;
    if (strcmp(command, "spin\n") == 0) {
        pthread_create(&thread, NULL, spin, NULL);
        while (!spinner)
            usleep(1000);
        printf("%d\n", spinner);
    } else {
        bool timing = strcmp(command, "time\n") == 0;
        printf("%.3f\n", (double)(timing ? time_dumps() : atomic_exchange(&longest_gap, 0)) / 1e6);
    }
}

int main(int argc, char **argv)
{
    unsigned long count = strtoul(argv[argc - 1], NULL, 10);
    if (argc == 3) {
        for (unsigned long i = 0; i < count; i++) {
            void *volatile block = malloc(32);
            free(block);
        }
        return 0;
    }

    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, STACK_BYTES);
    pthread_barrier_init(&arrived, NULL, (unsigned)count + 1);
    for (uintptr_t i = 0; i < count; i++)
        if (pthread_create(&(pthread_t){0}, &small, blocked, (void *)i) != 0)
            return 1;
    pthread_barrier_wait(&arrived);

    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%d\n", getpid());
    for (char command[16]; fgets(command, sizeof command, stdin);)
        obey(command);
    return 0;
}
