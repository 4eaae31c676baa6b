/* Allocates with and without checks. Each argument names one more function to call.
 * Every function named unchecked_* is a bug that `stackshake oom` must report, and no other is. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    SIZE = 64
};

/* Holds blocks for good, so that none is a leak or optimised away. */
static char *volatile kept;

/* A failure that is not a proper one crashes, and so shows as a finding in a checked function. */
static void insist(int condition)
{
    if (!condition)
        raise(SIGSEGV);
}

static void unchecked_malloc(void)
{
    kept = malloc(SIZE);
    kept[0] = 1;
}

static void unchecked_calloc(void)
{
    kept = calloc(SIZE, 1);
    kept[1] = 1;
}

static void unchecked_realloc(void)
{
    kept = realloc(kept, 2 * SIZE);
    kept[2] = 1;
}

static void unchecked_strdup(void)
{
    kept = strdup("text");
    insist(strlen(kept) == 4);
}

static void checked_malloc(void)
{
    errno = 0;
    if (!(kept = malloc(SIZE))) {
        insist(errno == ENOMEM);
        exit(1);
    }
}

static void checked_calloc(void)
{
    if (!(kept = calloc(SIZE, 1)))
        abort();
}

static void checked_realloc(void)
{
    char *old = strdup("old block");
    if (!old)
        exit(1);
    errno = 0;
    if (!(kept = realloc(old, 1 << 20))) {
        insist(errno == ENOMEM && strcmp(old, "old block") == 0);
        free(old);
    }
}

static void checked_posix_memalign(void)
{
    void *block = NULL;
    int error = posix_memalign(&block, SIZE, SIZE);
    insist(error == 0 ? block != NULL : error == ENOMEM);
    free(block);
}

static void fill(char *block)
{
    block[0] = 1;
    free(block);
}

static void unchecked_pair(void)
{
    fill(malloc(SIZE));
    fill(malloc(SIZE));
}

static void unchecked_later(void)
{
    for (int i = 0; i < 3; i++)
        if ((kept = malloc(SIZE)) || i > 0)
            kept[0] = 1; /* NOLINT(clang-analyzer-core.NullDereference): the bug to find */
}

static void unchecked_hang(void)
{
    if (!(kept = malloc(SIZE)))
        for (;;)
            pause();
}

static void unchecked_deadlock(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if ((kept = malloc(SIZE)))
        pthread_mutex_unlock(&lock);
    pthread_mutex_lock(&lock);
}

static void unchecked_double_free(void)
{
    char *volatile first = malloc(SIZE);
    if (!(kept = malloc(SIZE)))
        free(first);
    free(first); /* NOLINT(clang-analyzer-unix.Malloc): the bug to find */
}

static void unchecked_child_status(void)
{
    int status;
    if (fork() == 0) {
        if (!(kept = malloc(SIZE)))
            abort();
        _exit(0);
    }
    wait(&status);
    insist(status == 0);
}

static void slow_retry(void)
{
    sem_t never;
    sem_init(&never, 0, 0);
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec++;
    while (!(kept = malloc(SIZE)))
        sem_timedwait(&never, &until);
}

static void crash_once(void)
{
    if (!(kept = malloc(SIZE)))
        insist(symlink("yes", "has-crashed") != 0);
}

static void leave_lock_behind(void)
{
    if (symlink("taken", "lock") != 0 || !(kept = malloc(SIZE)))
        exit(1);
    unlink("lock");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*call)(void);
    } calls[] = {
        {"checked", checked_malloc},
        {"unchecked", unchecked_malloc},
        {"checked", checked_calloc},
        {"unchecked", unchecked_calloc},
        {"checked", checked_realloc},
        {"unchecked", unchecked_realloc},
        {"checked", checked_posix_memalign},
        {"unchecked", unchecked_strdup},
        {"pair", unchecked_pair},
        {"later", unchecked_later},
        {"hang", unchecked_hang},
        {"double-free", unchecked_double_free},
        {"child", unchecked_child_status},
        {"slow", slow_retry},
        {"once", crash_once},
        {"deadlock", unchecked_deadlock},
        {"lock", leave_lock_behind},
    };
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        for (int word = 1; word < argc; word++)
            if (strcmp(argv[word], calls[i].name) == 0)
                calls[i].call();
    for (int word = 1; word < argc; word++)
        printf("<%s>", argv[word]);
    return 0;
}
