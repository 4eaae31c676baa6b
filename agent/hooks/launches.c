/* Wraps the calls that must not overlap a dump, or that would pass a borrowed signal on.
 *
 * exec would cut a dump short, and leave SELF_READ_SIGNAL pending for a program that dies of it.
 * unshare and setns fail in a process with a second thread. */
#include "agent/dump/daemon.h"
#include "agent/dump/signals/dispositions.h"
#include "agent/heap/live_heap.h"
#include "agent/sites/blind_spots.h"
#include "runtime/adapters/interpose.h"

#include <alloca.h>
#include <fcntl.h>
#include <paths.h>
#include <sched.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* None of the steps around the call changes errno. */
#define RETURN_WITHOUT_DUMP(call)                                                                  \
    daemon_pause();                                                                                \
    int result = call;                                                                             \
    daemon_resume();                                                                               \
    return result

/* For system and popen usually a tail call, which leaves no frame of the agent on the stack. */
#define RETURN_FROM_SPAWN(call)                                                                    \
    if (!dispositions_hide_ignored())                                                              \
        return call;                                                                               \
    dispositions_begin_launch();                                                                   \
    __auto_type result = call;                                                                     \
    dispositions_end_launch();                                                                     \
    return result

#define RETURN_FROM_EXEC(call)                                                                     \
    bool ignored = begin_exec();                                                                   \
    int result = call;                                                                             \
    end_exec(ignored);                                                                             \
    return result

/* Counts the start of a program, unless the call fails. */
#define STARTING_AT(folder, path, call)                                                            \
    ({                                                                                             \
        blind_spots_count_start_at(folder, path, 1);                                               \
        int failure = call;                                                                        \
        if (failure)                                                                               \
            blind_spots_count_start_at(folder, path, -1);                                          \
        failure;                                                                                   \
    })

#define STARTING(path, call) STARTING_AT(AT_FDCWD, path, call)

static bool begin_exec(void)
{
    daemon_pause();
    live_heap_note_exec(true);
    bool ignored = dispositions_hide_ignored();
    if (ignored)
        dispositions_begin_launch();
    return ignored;
}

static void end_exec(bool ignored)
{
    if (ignored)
        dispositions_end_launch();
    live_heap_note_exec(false);
    daemon_resume();
}

INTERPOSE_LIBC(int, unshare, (int flags))
{
    RETURN_WITHOUT_DUMP(REAL(unshare)(flags));
}

INTERPOSE_LIBC(int, setns, (int file, int type))
{
    RETURN_WITHOUT_DUMP(REAL(setns)(file, type));
}

INTERPOSE_LIBC(int, execve, (const char *path, char *const argv[], char *const envp[]))
{
    RETURN_FROM_EXEC(STARTING(path, REAL(execve)(path, argv, envp)));
}

INTERPOSE_LIBC(int, execv, (const char *path, char *const argv[]))
{
    RETURN_FROM_EXEC(STARTING(path, REAL(execv)(path, argv)));
}

INTERPOSE_LIBC(int, execvp, (const char *name, char *const argv[]))
{
    RETURN_FROM_EXEC(STARTING(name, REAL(execvp)(name, argv)));
}

INTERPOSE_LIBC(int, execvpe, (const char *name, char *const argv[], char *const envp[]))
{
    RETURN_FROM_EXEC(STARTING(name, REAL(execvpe)(name, argv, envp)));
}

INTERPOSE_LIBC(int, fexecve, (int file, char *const argv[], char *const envp[]))
{
    RETURN_FROM_EXEC(STARTING_AT(file, "", REAL(fexecve)(file, argv, envp)));
}

INTERPOSE_LIBC(int, execveat,
               (int folder, const char *path, char *const argv[], char *const envp[], int flags))
{
    RETURN_FROM_EXEC(STARTING_AT(folder, path, REAL(execveat)(folder, path, argv, envp, flags)));
}

enum exec_form {
    EXEC_PATH,
    EXEC_NAME,
    EXEC_PATH_AND_ENVIRONMENT,
};

/* A list of arguments cannot be passed on, so it becomes an array, as it does inside libc. */
static int exec_list(enum exec_form form, const char *program, const char *first, va_list rest)
{
    va_list counted;
    va_copy(counted, rest);
    size_t count = 1;
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);

    char **argv = alloca(count * sizeof *argv);
    argv[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        argv[i] = va_arg(rest, char *);
    char *const *envp = form == EXEC_PATH_AND_ENVIRONMENT ? va_arg(rest, char *const *) : environ;
    RETURN_FROM_EXEC(
        STARTING(program, (form == EXEC_NAME ? REAL(execvpe) : REAL(execve))(program, argv, envp)));
}

#define DEFINE_EXEC_LIST(name, form)                                                               \
    __attribute__((visibility("default"))) int name(const char *program, const char *first, ...)   \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = exec_list(form, program, first, rest);                                        \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

DEFINE_EXEC_LIST(execl, EXEC_PATH)
DEFINE_EXEC_LIST(execlp, EXEC_NAME)
DEFINE_EXEC_LIST(execle, EXEC_PATH_AND_ENVIRONMENT)

INTERPOSE_LIBC(int, posix_spawn,
               (pid_t * pid, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const argv[], char *const envp[]))
{
    RETURN_FROM_SPAWN(
        STARTING(path, REAL(posix_spawn)(pid, path, actions, attributes, argv, envp)));
}

INTERPOSE_LIBC(int, posix_spawnp,
               (pid_t * pid, const char *name, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const argv[], char *const envp[]))
{
    RETURN_FROM_SPAWN(
        STARTING(name, REAL(posix_spawnp)(pid, name, actions, attributes, argv, envp)));
}

INTERPOSE_LIBC(int, system, (const char *command))
{
    blind_spots_count_start(_PATH_BSHELL, 1);
    RETURN_FROM_SPAWN(REAL(system)(command));
}

INTERPOSE_LIBC(FILE *, popen, (const char *command, const char *mode))
{
    blind_spots_count_start(_PATH_BSHELL, 1);
    RETURN_FROM_SPAWN(REAL(popen)(command, mode));
}
