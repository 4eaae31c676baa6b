/* What the kernel says about the threads of this process. */
#include "task.h"

#include "unwind/base/memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>

enum {
    /* Holds `stat` up to the state, and all of `syscall`. */
    LINE_BYTES = 256,
    /* Holds `status` up to the signals, unless the user is in more than a thousand groups. */
    STATUS_BYTES = 16 << 10,
    COMMAND_LINE_BYTES = 4096,
    LISTING_BYTES = 16 << 10,
};

static _Atomic uintptr_t robust_list_offset;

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
    char path[sizeof "4294967295/syscall"];
    char *start = path + sizeof "4294967295" - 1;
    *start = '/';
    memcpy(start + 1, name, strlen(name) + 1);
    for (; tid; tid /= 10)
        *--start = (char)('0' + tid % 10);
    return read_file(tasks, start, text, size) > 0;
}

int tasks_open(void)
{
    char link[LINE_BYTES] = "";
    system_call(SYS_readlinkat, AT_FDCWD, "/proc/self", link, sizeof link - 1);
    const char *digits = link;
    if ((long)parse_number(&digits, 10) != system_call(SYS_getpid))
        return -1;
    return (int)system_call(SYS_openat, AT_FDCWD, "/proc/self/task",
                            O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

void tasks_list(int tasks, struct buffer *tids)
{
    _Alignas(struct dirent64) char listing[LISTING_BYTES] = "";
    pid_t own = (pid_t)system_call(SYS_gettid);
    for (long size; (size = system_call(SYS_getdents64, tasks, listing, sizeof listing)) > 0;) {
        for (long at = 0; at < size; at += ((struct dirent64 *)(listing + at))->d_reclen) {
            const char *name = listing + at + offsetof(struct dirent64, d_name);
            pid_t tid = (pid_t)parse_number(&name, 10);
            if (tid && tid != own)
                buffer_add(tids, &tid, sizeof tid);
        }
    }
}

bool task_read_status(int tasks, pid_t tid, struct task_status *status)
{
    /* "TID (NAME) STATE ...", where the name may hold any byte. */
    char line[LINE_BYTES];
    read_task_file(tasks, tid, "stat", line, sizeof line);
    const char *open = strchr(line, '('), *close = strrchr(line, ')');
    if (!open || !close || close < open || (size_t)(close - open) > sizeof status->name ||
        !close[1])
        return false;
    *status = (struct task_status){.state = close[2]};
    memcpy(status->name, open + 1, (size_t)(close - open - 1));
    return true;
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

signal_mask task_read_signals(int tasks, pid_t tid, const char *field)
{
    char status[STATUS_BYTES];
    read_task_file(tasks, tid, "status", status, sizeof status);
    const char *after_name = strchr(status, '\n');
    const char *text = after_name ? strstr(after_name, field) : NULL;
    if (!text || !(text = strchr(text, '\t')))
        return 0;
    text++;
    return parse_number(&text, 16);
}

void task_read_command_line(struct buffer *text)
{
    /* The process's own file is empty once its main thread has ended. */
    char words[COMMAND_LINE_BYTES];
    size_t size = read_file(AT_FDCWD, "/proc/thread-self/cmdline", words, sizeof words);
    while (size && !words[size - 1])
        size--;
    for (size_t i = 0; i < size; i++)
        if (!words[i])
            words[i] = ' ';
    buffer_add(text, words, size);
}

nanoseconds task_cpu_time(pid_t tid)
{
    /* The clock that pthread_getcpuclockid makes. */
    const unsigned per_thread = 4, scheduler_time = 2;
    return clock_read((clockid_t)(~(unsigned)tid << 3 | per_thread | scheduler_time));
}

/* glibc registers each thread's list of robust mutexes, which lies inside its descriptor. */
static uintptr_t robust_list_of(pid_t tid)
{
    uintptr_t list = 0;
    size_t size;
    system_call(SYS_get_robust_list, tid, &list, &size);
    return list;
}

void task_prepare(void)
{
    uintptr_t list = robust_list_offset ? 0 : robust_list_of(0);
    if (list)
        robust_list_offset = list - (uintptr_t)__builtin_thread_pointer();
}

uintptr_t task_thread_pointer(pid_t tid)
{
    uintptr_t pointer = robust_list_of(tid) - robust_list_offset, self;
    return memory_copy(&self, pointer, sizeof self) && self == pointer ? pointer : 0;
}
