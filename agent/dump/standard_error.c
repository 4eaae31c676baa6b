/* Keeps track of which file is standard error, by wrapping the calls that redirect it. */
#include "standard_error.h"

#include "agent/dump/signals/own_process.h"
#include "agent/dump/signals/waiting.h"
#include "runtime/adapters/interpose.h"
#include "unwind/base/system_call.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

struct file_id {
    dev_t device;
    ino_t inode; /* 0 if the descriptor is closed */
};

static struct file_id standard_error;
static _Atomic bool sandboxed, sandbox_may_complain;

static struct file_id file_id_of(int descriptor)
{
    struct stat status = {0};
    system_call(SYS_newfstatat, descriptor, "", &status, AT_EMPTY_PATH);
    return (struct file_id){status.st_dev, status.st_ino};
}

static bool is_same_file(struct file_id a, struct file_id b)
{
    return a.inode && a.inode == b.inode && a.device == b.device;
}

bool standard_error_is_safe(void)
{
    struct file_id now = file_id_of(STDERR_FILENO);
    struct winsize terminal;
    return is_same_file(now, standard_error) || is_same_file(now, file_id_of(STDOUT_FILENO)) ||
           system_call(SYS_ioctl, STDERR_FILENO, TIOCGWINSZ, &terminal) == 0;
}

static int note_descriptor(int descriptor)
{
    if (descriptor != STDERR_FILENO)
        return descriptor;
    if (sandboxed)
        sandbox_may_complain = false;
    else if (own_process_is_caller())
        standard_error = file_id_of(STDERR_FILENO);
    return descriptor;
}

INTERPOSE_LIBC(int, dup2, (int from, int to))
{
    return note_descriptor(REAL(dup2)(from, to));
}

INTERPOSE_LIBC(int, dup3, (int from, int to, int flags))
{
    return note_descriptor(REAL(dup3)(from, to, flags));
}

/* Only stderr's case leaves a frame of the agent on the stack. */
static FILE *reopen(__typeof__(freopen) *next, const char *path, const char *mode, FILE *stream)
{
    if (stream != stderr)
        return next(path, mode, stream);
    stream = next(path, mode, stream);
    if (stream)
        note_descriptor(fileno(stream));
    return stream;
}

INTERPOSE_LIBC(FILE *, freopen, (const char *path, const char *mode, FILE *stream))
{
    return reopen(REAL(freopen), path, mode, stream);
}

INTERPOSE_LIBC(FILE *, freopen64, (const char *path, const char *mode, FILE *stream))
{
    return reopen(REAL(freopen64), path, mode, stream);
}

/* On one of the program's threads, a write must neither block nor raise SIGPIPE. */
static bool may_complain(void)
{
    struct pollfd room = {.fd = STDERR_FILENO, .events = POLLOUT};
    return standard_error_is_safe() && poll_one(&room, 0) == 1 && room.revents == POLLOUT;
}

void standard_error_complain(const char *why)
{
    static const char prefix[] = "stackshake: ";
    char line[128];
    size_t length = strnlen(why, sizeof line - sizeof prefix);
    *(char *)mempcpy(mempcpy(line, prefix, strlen(prefix)), why, length) = '\n';
    if (sandboxed ? sandbox_may_complain : may_complain())
        system_call(SYS_write, STDERR_FILENO, line, sizeof prefix + length);
}

void standard_error_enter_sandbox(void)
{
    sandbox_may_complain = may_complain();
    sandboxed = true;
}

void standard_error_prepare(void)
{
    standard_error = file_id_of(STDERR_FILENO);
}
