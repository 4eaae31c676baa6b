/* Usage: heap_holder SCENE
 * Holds known amounts of memory. Each function named at_* is a site that live.sh looks at. */
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): what is left over is the point */

#define SITE(name)                                                                                 \
    static void *name(size_t bytes)                                                                \
    {                                                                                              \
        return malloc(bytes);                                                                      \
    }
SITE(at_kept)
SITE(at_early)
SITE(at_late)
SITE(at_child)

enum {
    THREADS = 4,
    BLOCKS = 20000,
    DEEP_SITES = 1 << 13,
};

static pthread_barrier_t barrier;
static void *shared[THREADS][BLOCKS];

static void at_family(void *blocks[])
{
    blocks[0] = calloc(10, 10);
    blocks[1] = realloc(malloc(1), 200);
    blocks[2] = reallocarray(NULL, 30, 10);
    blocks[3] = memalign(64, 400);
    blocks[4] = aligned_alloc(4, 500);
    blocks[5] = valloc(600);
    blocks[6] = malloc(0); /* NOLINT(clang-analyzer-optin.portability.UnixAPI) */
    if (posix_memalign(&blocks[7], 64, 700) != 0)
        exit(1);
}

static void family(void)
{
    void *blocks[8];
    at_family(blocks);
    at_family(blocks);
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        free(blocks[i]);
    volatile size_t too_much = PTRDIFF_MAX;
    if (realloc(at_kept(33), too_much) || calloc(too_much, 4) || at_late(too_much))
        exit(1);
    free(realloc(at_early(44), 0)); /* NOLINT(clang-analyzer-optin.portability.UnixAPI) */
}

/* The second summit is lower by a byte. */
static void summits(void)
{
    at_kept(1000);
    free(at_early(5000000));
    void *late = at_late(4999990);
    at_kept(9);
    free(late);
}

/* Each thread frees all but one of its neighbour's blocks. */
static void *trade(void *number)
{
    for (size_t i = 0; i < BLOCKS; i++)
        shared[(uintptr_t)number][i] = at_early(100);
    pthread_barrier_wait(&barrier);
    for (size_t i = 1; i < BLOCKS; i++)
        free(shared[((uintptr_t)number + 1) % THREADS][i]);
    return NULL;
}

static void threads(void)
{
    pthread_t traders[THREADS];
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (uintptr_t i = 0; i < THREADS; i++)
        pthread_create(&traders[i], NULL, trade, (void *)i);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(traders[i], NULL);
}

/* The child is the larger, with one of the two blocks that it inherits. */
static void family_tree(pid_t (*start_child)(void))
{
    void *kept = at_kept(1000000), *early = at_early(2000000);
    if (start_child() == 0) {
        free(kept);
        free(at_late(3000000));
        at_child(77);
        _exit(0);
    }
    wait(NULL);
    free(early);
}

static void forks(void)
{
    family_tree(fork);
}

static void bare_forks(void)
{
    family_tree(_Fork);
}

static void execs(void)
{
    at_early(500000);
    execl("/nowhere", "nowhere", NULL);
    execl("/proc/self/exe", "holder", "dies", NULL);
}

static void dies(void)
{
    at_kept(123);
    execl("/nowhere", "nowhere", NULL);
    raise(SIGKILL);
}

/* Each path through it is a site. */
static void at_depth(unsigned path)
{
    if (path == 1)
        at_child(1);
    else if (path % 2)
        at_depth((path - 1) / 2);
    else
        at_depth(path / 2);
}

/* The tallies of all these processes together would not fit in a small table. */
static void crowd(void)
{
    for (int child = 0; child < 60; child++) {
        if (fork() == 0) {
            free(at_late(child == 3 ? 900000 : 1));
            for (unsigned path = DEEP_SITES; path < 2 * DEEP_SITES; path++)
                at_depth(path);
            _exit(0);
        }
        wait(NULL);
    }
}

/* Keeps a block for each line that it reads, and answers with its id. */
static void serves(void)
{
    for (char line[8]; fgets(line, sizeof line, stdin);) {
        if (fork() == 0)
            _exit(!at_child(5));
        wait(NULL);
        at_kept(1000);
        printf("%d\n", getpid());
        fflush(stdout);
    }
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"family", family}, {"summits", summits},       {"threads", threads},
                  {"forks", forks},   {"bare_forks", bare_forks}, {"execs", execs},
                  {"dies", dies},     {"crowd", crowd},           {"serves", serves}};
    for (size_t i = 0; argc == 2 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].play();
            return 0;
        }
    }
    return 2;
}
