/* This process's address space, and the reads of whichever one is current. */
#include "space.h"

#include "maps.h"
#include "task_files.h"
#include "unwind/base/files.h"
#include "unwind/base/system_call.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>

/* More than any module's unwind tables. A damaged core can claim any size. */
enum {
    LARGEST_VIEW = 1 << 30
};

static bool read_own(struct space *space, void *to, uintptr_t from, size_t size)
{
    (void)space;
    return memory_copy(to, from, size);
}

static uintptr_t own_auxiliary_value(struct space *space, unsigned long type)
{
    (void)space;
    return getauxval(type);
}

/* qemu-user shows the program's own mappings, and their rights, only in /proc/self. */
static bool list_own_mappings(struct space *space, struct maps *maps)
{
    if (maps_read(maps, "/proc/self")) {
        if (maps->count)
            return true;
        maps_free(maps);
    }
    return maps_read(maps, space->folder);
}

/* The kernel lets only privileged processes in here. */
static int open_own_file(struct space *space, const struct mapping *mapping)
{
    (void)space;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/proc/%ld/map_files/%" PRIxPTR "-%" PRIxPTR,
             system_call(SYS_gettid), mapping->start, mapping->end);
    return file_open(path, &(struct stat){0});
}

static void list_own_threads(struct space *space, thread_visitor *visit, void *context)
{
    (void)space;
    int tasks = tasks_open_own();
    tasks_list(tasks, visit, context);
    file_close(tasks);
}

static bool look_at_own_thread(struct space *space, pid_t tid, struct thread_view *view)
{
    (void)space;
    int tasks = tasks_open_own();
    bool exists = task_look(tasks, tid, view);
    file_close(tasks);
    return exists;
}

static uint64_t count_own_runs(struct space *space, pid_t tid)
{
    (void)space;
    int tasks = tasks_open_own();
    uint64_t runs = task_count_runs(tasks, tid);
    file_close(tasks);
    return runs;
}

struct space own_space = {
    .read = read_own,
    .auxiliary_value = own_auxiliary_value,
    .list_mappings = list_own_mappings,
    .open_file = open_own_file,
    .list_threads = list_own_threads,
    .look_at_thread = look_at_own_thread,
    .count_runs = count_own_runs,
    .folder = "/proc/thread-self", /* /proc/self is empty once the main thread has exited */
};

struct space *current_space = &own_space;

bool space_copy(void *to, uintptr_t from, size_t size)
{
    return current_space->read(current_space, to, from, size);
}

bool space_copy_probed(void *to, uintptr_t from, size_t size)
{
    return (space_is_own() ? memory_copy_probed : space_copy)(to, from, size);
}

bool space_is_readable(uintptr_t address)
{
    return space_is_own() ? memory_is_readable(address) : space_copy(&(char){0}, address, 1);
}

const void *space_view(uintptr_t start, size_t size)
{
    if (space_is_own())
        return (const void *)start;
    void *copy = size - 1 < LARGEST_VIEW ? malloc(size) : NULL;
    if (copy && space_copy(copy, start, size))
        return copy;
    free(copy);
    return NULL;
}
