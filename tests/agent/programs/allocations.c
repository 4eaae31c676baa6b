/* Allocates in known ways. The argument picks one. */
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define OWN_FRAME __attribute__((noinline))

enum {
    MANY = 50000
};

static void keep_and_free(void *block)
{
    __asm__ volatile("" : : "r"(block) : "memory");
    free(block);
}

static void show_and_free(const char *name, void *block)
{
    if (!block && errno == ENOMEM)
        printf("%s: no memory\n", name);
    keep_and_free(block);
}

#define CALLS(name, call)                                                                          \
    OWN_FRAME static void calls_##name(void)                                                       \
    {                                                                                              \
        show_and_free(#name, call);                                                                \
    }

static void *aligned(size_t size)
{
    void *block;
    errno = posix_memalign(&block, 64, size);
    return errno ? NULL : block;
}

/* Hides from the compiler that a realloc is a malloc. */
static void *nothing(void)
{
    void *volatile none = NULL;
    return none;
}

CALLS(malloc, malloc(101))
CALLS(calloc, calloc(2, 51))
CALLS(realloc, realloc(nothing(), 103))
CALLS(reallocarray, reallocarray(nothing(), 2, 52))
CALLS(memalign, memalign(64, 105))
CALLS(aligned_alloc, aligned_alloc(64, 128))
CALLS(posix_memalign, aligned(107))
CALLS(valloc, valloc(108))

OWN_FRAME static char *grows(char *text)
{
    char *longer = realloc(text, 100000);
    if (!longer)
        puts(text);
    return longer ? longer : text;
}

static void family(void)
{
    calls_malloc();
    calls_calloc();
    calls_realloc();
    calls_reallocarray();
    calls_memalign();
    calls_aligned_alloc();
    calls_posix_memalign();
    calls_valloc();
    free(grows(strdup("the old block")));
}

OWN_FRAME static void *busy(void *unused)
{
    for (int i = 0; i < MANY; i++)
        keep_and_free(malloc(10));
    return unused;
}

static void threads(void)
{
    pthread_t four[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&four[i], NULL, busy, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(four[i], NULL);
}

/* Parent and child go on at the same site, at the same time. */
static void forks(void)
{
    for (volatile int round = 0; round < 2; round++) {
        busy(NULL);
        if (round == 0)
            fork();
    }
    wait(NULL);
}

static void killed(void)
{
    busy(NULL);
    raise(SIGKILL);
}

/* Each leaf of the tree of calls is a site. */
OWN_FRAME static void branch(int depth)
{
    if (depth == 0) {
        keep_and_free(malloc(7));
        return;
    }
    branch(depth - 1);
    __asm__ volatile("nop");
    branch(depth - 1);
    __asm__ volatile("");
}

static void tree(void)
{
    branch(12);
}

static void huge_tree(void)
{
    branch(17);
}

static sigjmp_buf outside;

static void jump_out(int signal)
{
    siglongjmp(outside, signal);
}

/* The allocation always fails, so the allocator holds no lock when the signal comes. */
static void jumps(void)
{
    static volatile int jumps_left = 100;
    static volatile size_t too_much = SIZE_MAX;
    signal(SIGALRM, jump_out);
    sigsetjmp(outside, 1);
    if (jumps_left--) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 200}, NULL);
        for (;;)
            keep_and_free(malloc(too_much));
    }
    busy(NULL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {{"family", family}, {"threads", threads},     {"forks", forks}, {"killed", killed},
                {"tree", tree},     {"huge-tree", huge_tree}, {"jumps", jumps}};
    for (size_t i = 0; argc == 2 && i < sizeof ways / sizeof *ways; i++) {
        if (strcmp(argv[1], ways[i].name) == 0) {
            ways[i].run();
            return 0;
        }
    }
    return EINVAL;
}
