/* What /proc says about the threads of a process. */
#include "task_files.h"

#include "thread_descriptor.h"
#include "unwind/base/system_call.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>

enum {
    /* Holds `stat` up to the state, and all of `syscall`. */
    LINE_BYTES = 256,
    /* Holds `status`, unless the user is in more than a thousand groups. */
    STATUS_BYTES = 16 << 10,
    LISTING_BYTES = 16 << 10,
};

/* Reads a decimal or hexadecimal number, and moves past it. */
static uint64_t parse_number(const char **text, unsigned base)
{
    static const char digits[] = "0123456789abcdef";
    uint64_t number = 0;
    for (const char *digit; (digit = memchr(digits, **text, base)); ++*text)
        number = number * base + (uint64_t)(digit - digits);
    return number;
}

/* Returns the number of bytes, which a zero follows. */
static size_t read_file(int folder, const char *path, char *text, size_t size)
{
    long file = system_call(SYS_openat, folder, path, O_RDONLY | O_CLOEXEC), count = 0;
    if (file >= 0) {
        count = system_call(SYS_read, file, text, size - 1);
        system_call(SYS_close, file);
    }
    size = count > 0 ? (size_t)count : 0;
    text[size] = '\0';
    return size;
}

static bool read_task_file(int tasks, pid_t tid, const char *name, char *text, size_t size)
{
    char path[sizeof "4294967295/schedstat"];
    char *start = path + sizeof "4294967295" - 1;
    *start = '/';
    memcpy(start + 1, name, strlen(name) + 1);
    for (; tid; tid /= 10)
        *--start = (char)('0' + tid % 10);
    return read_file(tasks, start, text, size) > 0;
}

int tasks_open_own(void)
{
    char link[LINE_BYTES] = "";
    system_call(SYS_readlinkat, AT_FDCWD, "/proc/self", link, sizeof link - 1);
    const char *digits = link;
    if ((long)parse_number(&digits, 10) != system_call(SYS_getpid))
        return -1;
    return (int)system_call(SYS_openat, AT_FDCWD, "/proc/self/task",
                            O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

void tasks_list(int tasks, thread_visitor *visit, void *context)
{
    _Alignas(struct dirent64) char listing[LISTING_BYTES] = "";
    pid_t own = (pid_t)system_call(SYS_gettid);
    for (long size; (size = system_call(SYS_getdents64, tasks, listing, sizeof listing)) > 0;) {
        for (long at = 0; at < size; at += ((struct dirent64 *)(listing + at))->d_reclen) {
            const char *name = listing + at + offsetof(struct dirent64, d_name);
            pid_t tid = (pid_t)parse_number(&name, 10);
            if (tid && tid != own)
                visit(context, tid);
        }
    }
}

bool task_read_status(int tasks, pid_t tid, struct thread_view *view)
{
    /* "TID (NAME) STATE ...", where the name may hold any byte. */
    char line[LINE_BYTES];
    read_task_file(tasks, tid, "stat", line, sizeof line);
    const char *open = strchr(line, '('), *close = strrchr(line, ')');
    if (!open || !close || close < open || (size_t)(close - open) > sizeof view->name || !close[1])
        return false;
    view->state = close[2];
    *(char *)mempcpy(view->name, open + 1, (size_t)(close - open - 1)) = '\0';
    return true;
}

int task_read_processor(int tasks, pid_t tid)
{
    enum {
        STAT_BYTES = 1024,
        FIELDS_AFTER_NAME = 37,
    };
    char line[STAT_BYTES];
    read_task_file(tasks, tid, "stat", line, sizeof line);
    const char *field = strrchr(line, ')');
    for (int i = 0; field && i < FIELDS_AFTER_NAME; i++)
        field = strchr(field + 1, ' ');
    return field ? (int)parse_number(&(const char *){field + 1}, 10) : -1;
}

bool task_read_call(int tasks, pid_t tid, struct blocked_call *call)
{
    /* "running", "-1 SP PC" outside a call, or "NUMBER ARGUMENT... SP PC". */
    char line[LINE_BYTES];
    if (!read_task_file(tasks, tid, "syscall", line, sizeof line) || line[0] == 'r')
        return false;
    const char *text = line;
    long number = line[0] == '-' ? CALL_UNKNOWN : (long)parse_number(&text, 10);
    *call = (struct blocked_call){.number = number};

    uintptr_t words[CALL_ARGUMENTS + 2];
    size_t count = 0;
    while (count < CALL_ARGUMENTS + 2 && (text = strstr(text, "0x"))) {
        text += strlen("0x");
        words[count++] = parse_number(&text, 16);
    }
    if (count < 2)
        return false;
    memcpy(call->arguments, words, (count - 2) * sizeof *words);
    call->sp = words[count - 2];
    call->pc = words[count - 1];
    return true;
}

/* The last number on a line of `status`, or 0. A name cannot hold the newline that starts `field`.
 */
static uint64_t number_in(const char *status, const char *field, unsigned base)
{
    const char *line = strstr(status, field);
    const char *tab = line ? memrchr(line, '\t', strcspn(line + 1, "\n") + 1) : NULL;
    return tab ? parse_number(&(const char *){tab + 1}, base) : 0;
}

uint64_t task_read_number(int tasks, pid_t tid, const char *field, unsigned base)
{
    char status[STATUS_BYTES];
    read_task_file(tasks, tid, "status", status, sizeof status);
    return number_in(status, field, base);
}

/* `status` counts only the times that it has left a processor, and takes longer to read. */
static uint64_t count_runs_by_status(int tasks, pid_t tid)
{
    char status[STATUS_BYTES];
    read_task_file(tasks, tid, "status", status, sizeof status);
    return number_in(status, "\nvoluntary_ctxt_switches:", 10) +
           number_in(status, "\nnonvoluntary_ctxt_switches:", 10) +
           (strstr(status, "\nState:\tR") != NULL);
}

uint64_t task_count_runs(int tasks, pid_t tid)
{
    /* "RUNNING_TIME WAITING_TIME RUNS", if the kernel keeps those. */
    char line[LINE_BYTES];
    read_task_file(tasks, tid, "schedstat", line, sizeof line);
    const char *space = strrchr(line, ' ');
    uint64_t runs = space ? parse_number(&(const char *){space + 1}, 10) : 0;
    return runs ?: count_runs_by_status(tasks, tid);
}

bool task_look(int tasks, pid_t tid, struct thread_view *view)
{
    *view = (struct thread_view){.tid = tid, .runs = task_count_runs(tasks, tid)};
    view->is_blocked = task_read_call(tasks, tid, &view->call);
    if (view->is_blocked)
        registers_from_call(&view->registers, &view->call);
    return task_read_status(tasks, tid, view);
}

/* glibc registers each thread's list of robust mutexes, which lies in the thread's descriptor. */
uintptr_t task_thread_pointer(pid_t tid)
{
    enum {
        FARTHEST_LIST = 1024,
    };
    static _Atomic uintptr_t usual_distance;
    uintptr_t list = 0;
    system_call(SYS_get_robust_list, tid, &list, &(size_t){0});
    for (uintptr_t distance = usual_distance ?: list % DESCRIPTOR_ALIGNMENT;
         list && distance < FARTHEST_LIST; distance += DESCRIPTOR_ALIGNMENT) {
        uintptr_t start = list - distance;
        if (thread_descriptor_is_at(current_space, start)) {
            usual_distance = distance;
            return start;
        }
    }
    return 0;
}

void task_read_command_line(const char *path, char text[COMMAND_LINE_BYTES])
{
    size_t size = read_file(AT_FDCWD, path, text, COMMAND_LINE_BYTES);
    while (size && !text[size - 1])
        size--;
    for (size_t i = 0; i < size; i++)
        if (!text[i])
            text[i] = ' ';
}
