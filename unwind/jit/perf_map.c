/* Names of generated code from /tmp/perf-PID.map. */
#include "perf_map.h"

#include "unwind/base/files.h"
#include "unwind/space/space.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

struct line {
    struct range range;
    char name[];
};

static void remove_overlaps(struct range_map *map, uintptr_t start, uintptr_t end)
{
    for (struct range *old; (old = range_map_find(map, start, end));) {
        range_map_remove(map, old);
        free(old);
    }
}

static void add_line(struct range_map *map, char *text)
{
    uintptr_t start = strtoull(text, &text, 16), end = start + strtoull(text, &text, 16);
    if (*text != ' ' || start >= end)
        return;
    text += strspn(text, " ");
    size_t length = strcspn(text, "\r");
    remove_overlaps(map, start, end);
    struct line *line = length ? calloc(1, sizeof *line + length + 1) : NULL;
    if (!line)
        return;
    line->range = (struct range){start, end, memcpy(line->name, text, length)};
    if (!range_map_add(map, &line->range))
        free(line);
}

size_t perf_map_parse(struct range_map *map, char *text, size_t size)
{
    size_t used = 0;
    for (char *end; (end = memchr(text + used, '\n', size - used));
         used = (size_t)(end - text) + 1) {
        *end = '\0';
        add_line(map, text + used);
    }
    return used;
}

void perf_map_clear(struct range_map *map)
{
    remove_overlaps(map, 0, UINTPTR_MAX);
}

static char *read_about_process(const char *file)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", space_is_own() ? "/proc/self" : current_space->folder,
             file);
    return file_read(path, &(size_t){0});
}

/* The second in which the process began, or 0 if /proc does not tell. */
static time_t process_start_time(void)
{
    enum {
        FIELDS_AFTER_NAME = 20 /* up to `starttime`, in ticks since boot */
    };
    char *text = read_about_process("stat");
    const char *field = text ? strrchr(text, ')') : NULL;
    for (int i = 0; field && i < FIELDS_AFTER_NAME; i++)
        field = strchr(field + 1, ' ');
    struct timespec now, uptime;
    clock_gettime(CLOCK_REALTIME, &now);
    clock_gettime(CLOCK_BOOTTIME, &uptime);
    time_t start =
        field ? now.tv_sec - uptime.tv_sec + strtol(field, NULL, 10) / sysconf(_SC_CLK_TCK) : 0;
    free(text);
    return start;
}

/* Nobody removes these files, so one may be left from an earlier process with our number. */
static bool is_recent(const struct stat *status)
{
    enum {
        ROUNDING_SECONDS = 2
    };
    return status->st_mtime >= process_start_time() - ROUNDING_SECONDS;
}

static struct range_map names;

/* How far the file has been read. */
static struct progress {
    pid_t pid;
    size_t size;
    uint64_t last_lines;
} progress;

/* A hash of the few lines before `end`. Most JITs append, but HotSpot writes the file anew. */
static uint64_t hash_lines_before(int descriptor, size_t end)
{
    char text[256];
    size_t size = end < sizeof text ? end : sizeof text;
    ssize_t count = pread(descriptor, text, size, (off_t)(end - size));
    return XXH3_64bits(text, count > 0 ? (size_t)count : 0);
}

static void read_new_lines(int descriptor)
{
    size_t size;
    char *text = file_read_rest(descriptor, progress.size, &size);
    if (text)
        progress.size += perf_map_parse(&names, text, size);
    free(text);
    progress.last_lines = hash_lines_before(descriptor, progress.size);
}

/* Whose file it is: the process, by the number that it knows, and its user. */
struct writer {
    pid_t pid;
    uid_t user;
};

static struct writer find_writer(void)
{
    if (space_is_own())
        return (struct writer){getpid(), geteuid()};
    struct writer writer = {0};
    char *status = read_about_process("status");
    char *numbers = status ? strstr(status, "\nNStgid:") : NULL;
    char *users = status ? strstr(status, "\nUid:") : NULL;
    if (numbers && users) {
        strtoul(users + strlen("\nUid:"), &users, 10); /* the real one */
        writer.user = (uid_t)strtoul(users, NULL, 10);
        for (numbers += strlen("\nNStgid:"); *numbers == '\t';)
            writer.pid = (pid_t)strtol(numbers + 1, &numbers, 10);
    }
    free(status);
    return writer;
}

static void catch_up(void)
{
    /* A forked child keeps its parent's names, and goes on with a file of its own. */
    struct writer writer = find_writer();
    if (progress.pid != writer.pid)
        progress = (struct progress){.pid = writer.pid};
    char path[PATH_MAX];
    if (space_is_own())
        snprintf(path, sizeof path, "/tmp/perf-%d.map", writer.pid);
    else
        snprintf(path, sizeof path, "%s/root/tmp/perf-%d.map", current_space->folder, writer.pid);
    struct stat status;
    int descriptor = file_open(path, &status);
    if (descriptor < 0)
        return;
    if (progress.size && hash_lines_before(descriptor, progress.size) != progress.last_lines) {
        perf_map_clear(&names);
        progress.size = 0;
    }
    if ((size_t)status.st_size > progress.size && status.st_uid == writer.user &&
        (progress.size || is_recent(&status)))
        read_new_lines(descriptor);
    file_close(descriptor);
}

bool perf_map_find(uintptr_t address, struct found_symbol *found)
{
    /* A sandbox may forbid getpid too. Nothing ties a file to the process that left a core. */
    if (!files_are_forbidden() && current_space->folder)
        catch_up();
    const struct range *range = range_map_find(&names, address, address + 1);
    if (range)
        *found = (struct found_symbol){.name = range->value, .start = range->start};
    return range != NULL;
}
