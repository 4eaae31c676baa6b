/* Another process's address space, through /proc and ptrace. */
#include "process_space.h"

#include "auxiliary_vector.h"
#include "kernel_registers.h"
#include "maps.h"
#include "task_files.h"
#include "thread_hold.h"
#include "unwind/base/array.h"
#include "unwind/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* A frame reader makes many small reads in a few places. They are served from lines, which last
 * until the next look at a thread. */
enum {
    LINE_BYTES = 512,
    LINES = 256,
};

struct line {
    uintptr_t start;
    uint64_t look;
    char bytes[LINE_BYTES];
};

struct held_thread {
    pid_t handle;
    struct thread_hold hold;
    struct thread_view view;
    const char *obstacle;
};

struct process {
    struct space space;
    char folder[sizeof "/proc/4294967295"];
    int tasks, memory;
    bool has_other_ids; /* it is in a pid namespace of its own */
    char *auxiliary_vector;
    size_t auxiliary_bytes;
    struct thread_hold hold;
    struct held_thread *held; /* by process_space_hold_all */
    size_t held_count;
    uint64_t looks;
    struct line lines[LINES];
};

static struct process *process_of(struct space *space)
{
    return (struct process *)space;
}

/* The descriptor stays with the memory that it was opened on, so an exec cannot mix two programs.
 */
static bool read_directly(const struct process *process, char *to, uintptr_t from, size_t size)
{
    for (ssize_t count; size; size -= (size_t)count, to += count, from += (size_t)count)
        if (from > INT64_MAX || (count = pread(process->memory, to, size, (off_t)from)) <= 0)
            return false;
    return true;
}

static bool read_memory(struct space *space, void *to, uintptr_t from, size_t size)
{
    struct process *process = process_of(space);
    from = data_address_of(from);
    size_t offset = from % LINE_BYTES;
    if (size > LINE_BYTES - offset)
        return read_directly(process, to, from, size);
    struct line *line = &process->lines[from / LINE_BYTES % LINES];
    if (line->start != from - offset || line->look != process->looks) {
        line->start = from - offset;
        line->look =
            read_directly(process, line->bytes, line->start, LINE_BYTES) ? process->looks : 0;
        if (!line->look)
            return false;
    }
    memcpy(to, line->bytes + offset, size);
    return true;
}

static uintptr_t auxiliary_value(struct space *space, unsigned long type)
{
    const struct process *process = process_of(space);
    return auxiliary_vector_find(cursor_over(process->auxiliary_vector, process->auxiliary_bytes),
                                 type);
}

static bool list_mappings(struct space *space, struct maps *maps)
{
    return maps_read(maps, space->folder);
}

static int open_beneath(const struct space *space, const char *link, const char *rest)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s%s", space->folder, link, rest);
    return length < PATH_MAX ? file_open(path, &(struct stat){0}) : -1;
}

/* Only root may open a mapping. Others get the file by its name, or a deleted program by its link.
 */
static int open_file(struct space *space, const struct mapping *mapping)
{
    char range[sizeof "/-" + 4 * sizeof mapping->start];
    snprintf(range, sizeof range, "/%" PRIxPTR "-%" PRIxPTR, mapping->start, mapping->end);
    int descriptor = open_beneath(space, "map_files", range);
    if (descriptor < 0)
        descriptor = open_beneath(space, "root", mapping->name);
    return descriptor < 0 ? open_beneath(space, "exe", "") : descriptor;
}

static void list_threads(struct space *space, thread_visitor *visit, void *context)
{
    lseek(process_of(space)->tasks, 0, SEEK_SET);
    tasks_list(process_of(space)->tasks, visit, context);
}

static const struct held_thread *find_held(const struct process *process, pid_t handle)
{
    for (size_t i = 0; i < process->held_count; i++)
        if (process->held[i].handle == handle)
            return &process->held[i];
    return NULL;
}

static bool look_in_proc(const struct process *process, pid_t handle, struct thread_view *view)
{
    if (!task_look(process->tasks, handle, view))
        return false;
    if (process->has_other_ids)
        view->tid = (pid_t)task_read_number(process->tasks, handle, "\nNSpid:", 10) ?: handle;
    return true;
}

static bool look_at_thread(struct space *space, pid_t handle, struct thread_view *view)
{
    struct process *process = process_of(space);
    process->looks++;
    const struct held_thread *held = find_held(process, handle);
    if (held) {
        *view = held->view;
        return true;
    }
    if (!look_in_proc(process, handle, view))
        return false;
    view->thread_pointer = current_space == space ? task_thread_pointer(handle) : 0;
    return true;
}

static uint64_t count_runs(struct space *space, pid_t handle)
{
    const struct held_thread *held = find_held(process_of(space), handle);
    return held ? held->view.runs : task_count_runs(process_of(space)->tasks, handle);
}

static const char *hold_thread(struct space *space, pid_t handle, struct thread_view *view)
{
    struct process *process = process_of(space);
    process->looks++;
    const struct held_thread *held = find_held(process, handle);
    return held ? held->obstacle
                : thread_hold_take(&process->hold, space, process->tasks, handle, view);
}

static void release_thread(struct space *space, pid_t handle)
{
    (void)handle;
    thread_hold_release(&process_of(space)->hold);
}

static void hold_for_good(void *space, pid_t handle)
{
    struct process *process = process_of(space);
    process->looks++;
    struct held_thread held = {.handle = handle};
    if (!look_in_proc(process, handle, &held.view))
        return;
    if (!thread_view_has_ended(&held.view))
        held.obstacle = thread_hold_take(&held.hold, space, process->tasks, handle, &held.view);
    if (!ARRAY_APPEND(process->held, process->held_count, held))
        thread_hold_release(&held.hold);
}

void process_space_hold_all(struct space *space)
{
    list_threads(space, hold_for_good, space);
}

/* A main thread that has ended shows no memory, but any other thread's id does. */
static void open_memory_through(void *space, pid_t tid)
{
    struct process *process = process_of(space);
    struct thread_view view;
    if (process->memory >= 0 || !task_read_status(process->tasks, tid, &view) ||
        thread_view_has_ended(&view))
        return;
    char path[PATH_MAX];
    snprintf(process->folder, sizeof process->folder, "/proc/%d", tid);
    snprintf(path, sizeof path, "%s/mem", process->folder);
    process->memory = open(path, O_RDONLY | O_CLOEXEC);
}

/* The kernel knows only the emulator's own threads and registers. */
static const char *name_emulated_kind(const struct space *space)
{
    static const char *const kinds[][2] = {
        {"/qemu-aarch64", "an AArch64 program under an emulator"},
        {"/qemu-x86_64", "an x86-64 program under an emulator"},
    };
    char link[PATH_MAX], program[PATH_MAX] = "";
    snprintf(link, sizeof link, "%s/exe", space->folder);
    const char *name =
        readlink(link, program, sizeof program - 1) > 0 ? strrchr(program, '/') : NULL;
    for (size_t i = 0; name && i < sizeof kinds / sizeof *kinds; i++)
        if (strncmp(name, kinds[i][0], strlen(kinds[i][0])) == 0)
            return kinds[i][1];
    return NULL;
}

/* Null for a program of this processor. */
static const char *name_foreign_kind(const struct space *space)
{
    Elf64_Ehdr header;
    int program = open_beneath(space, "exe", "");
    bool is_read = program >= 0 && read(program, &header, sizeof header) == sizeof header;
    if (program >= 0)
        close(program);
    if (!is_read)
        return NULL;
    if (header.e_ident[EI_CLASS] != ELFCLASS64)
        return "a 32-bit program";
    if (header.e_machine == kernel_registers_machine)
        return NULL;
    return header.e_machine == EM_X86_64    ? "an x86-64 program"
           : header.e_machine == EM_AARCH64 ? "an AArch64 program"
                                            : "a program for another processor";
}

/* Returns 0 or an error number. */
static int open_parts(struct process *process, pid_t pid, const char **foreign_kind)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    process->tasks = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (process->tasks < 0)
        return errno == ENOENT ? ESRCH : errno;
    process->has_other_ids = task_read_number(process->tasks, pid, "\nNSpid:", 10) != (uint64_t)pid;
    errno = ESRCH;
    list_threads(&process->space, open_memory_through, process);
    if (process->memory < 0)
        return errno == ENOENT ? ESRCH : errno;

    snprintf(path, sizeof path, "%s/auxv", process->folder);
    process->auxiliary_vector = file_read(path, &process->auxiliary_bytes);
    if (!process->auxiliary_vector || !process->auxiliary_bytes)
        return ESRCH;
    *foreign_kind = name_emulated_kind(&process->space) ?: name_foreign_kind(&process->space);
    return *foreign_kind ? ENOEXEC : 0;
}

struct space *process_space_open(pid_t pid, const char **foreign_kind)
{
    struct process *process = calloc(1, sizeof *process);
    if (!process)
        return NULL;
    process->space = (struct space){
        read_memory,    auxiliary_value, list_mappings, open_file,      list_threads,
        look_at_thread, count_runs,      hold_thread,   release_thread, .folder = process->folder};
    process->memory = -1;
    process->looks = 1;
    int error = open_parts(process, pid, foreign_kind);
    if (!error)
        return &process->space;
    process_space_close(&process->space);
    errno = error;
    return NULL;
}

/* An address that is merely not mapped gives an error instead. */
bool process_space_is_gone(struct space *space)
{
    return pread(process_of(space)->memory, &(char){0}, 1, 0) == 0;
}

void process_space_close(struct space *space)
{
    struct process *process = process_of(space);
    for (size_t i = 0; i < process->held_count; i++)
        thread_hold_release(&process->held[i].hold);
    if (process->tasks >= 0)
        close(process->tasks);
    if (process->memory >= 0)
        close(process->memory);
    free(process->held);
    free(process->auxiliary_vector);
    free(process);
}
