/* Java has no call that waits for cleaners, so this watches their state in /proc. */
#include "jvm_cleaners.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_POLLS = 200,
    POLL_NANOSECONDS = 500 * 1000,
    THREAD_NAME_BYTES = 16,
};

static bool is_cleaner_name(const char *name)
{
    static const char *const prefixes[] = {"Reference Handl", "Finalizer", "Cleaner-",
                                           "Common-Cleaner"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    }
    return false;
}

bool jvm_is_cleaner(void)
{
    char name[THREAD_NAME_BYTES];
    return pthread_getname_np(pthread_self(), name, sizeof name) == 0 && is_cleaner_name(name);
}

static bool is_busy_cleaner(DIR *threads, const char *tid)
{
    char path[NAME_MAX + sizeof "/stat"], status[48] = {0}; /* "4242 (Finalizer) R ..." */
    snprintf(path, sizeof path, "%s/stat", tid);
    int file = openat(dirfd(threads), path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool was_read = read(file, status, sizeof status - 1) > 0;
    close(file);
    const char *name = strchr(status, '(');
    return was_read && name && is_cleaner_name(name + 1) && strstr(name, ") R");
}

static bool any_cleaner_is_busy(DIR *threads)
{
    rewinddir(threads);
    for (const struct dirent *entry; (entry = readdir(threads));) {
        if (entry->d_name[0] != '.' && is_busy_cleaner(threads, entry->d_name))
            return true;
    }
    return false;
}

/* The reference handler wakes the others, so one quiet look may fall between the two. */
void jvm_wait_for_cleaners(void)
{
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        return;
    for (unsigned polls = 0, quiet = 0; polls < MAX_POLLS && quiet < 2; polls++) {
        nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);
        quiet = any_cleaner_is_busy(threads) ? 0 : quiet + 1;
    }
    closedir(threads);
}
