/* Recognises a process that waiting any longer would not help. */
#include "deadlock.h"

#include <glib.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>

/* The words of /proc/PID/task/TID/syscall during futex(2). */
enum {
    CALL,
    ADDRESS,
    OPERATION,
    VALUE,
    TIME_LIMIT,
    WORD_COUNT
};

static bool thread_waits_for_ever(const char *threads, const char *tid)
{
    g_autofree char *path = g_build_filename(threads, tid, "syscall", NULL), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return false;
    unsigned long words[WORD_COUNT];
    char *at = text;
    for (int i = 0; i < WORD_COUNT; i++)
        words[i] = strtoul(at, &at, 0);
    unsigned long operation = words[OPERATION] & ~(unsigned long)FUTEX_CLOCK_REALTIME;
    return words[CALL] == SYS_futex && words[TIME_LIMIT] == 0 &&
           (operation == FUTEX_WAIT_PRIVATE || operation == FUTEX_WAIT_BITSET_PRIVATE);
}

static bool all_threads_wait_for_ever(pid_t pid)
{
    g_autofree char *threads = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) folder = g_dir_open(threads, 0, NULL);
    for (const char *tid; folder && (tid = g_dir_read_name(folder));)
        if (!thread_waits_for_ever(threads, tid))
            return false;
    return folder != NULL;
}

bool process_is_deadlocked(pid_t pid)
{
    /* Threads that take turns can each be caught waiting, but they use processor time meanwhile. */
    clockid_t clock;
    struct timespec before, after;
    return clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &before) == 0 &&
           all_threads_wait_for_ever(pid) && clock_gettime(clock, &after) == 0 &&
           before.tv_sec == after.tv_sec && before.tv_nsec == after.tv_nsec;
}
