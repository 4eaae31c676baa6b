/* The time limit of `stackshake run`. */
#include "watchdog.h"

#include "agent/shared/options.h"
#include "cli/base/message.h"
#include "cli/dump/dump_client.h"
#include "cli/dump/process_tree.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_TIMED_OUT = 124, /* as timeout(1) */
    /* A killed process may be stuck in the kernel, and one of another user cannot be killed. */
    REAPING_TRIES = 200,
    REAPING_PAUSE_MICROSECONDS = 10000,
};

struct watch {
    pid_t command;
    /* Children that this process had before, such as the `tee` of a shell's >(tee log). */
    GArray *strangers;
};

/* It starts with this process, which adopts orphans so that daemons stay in its tree. */
static GArray *list_processes(const struct watch *watch)
{
    GArray *pids = g_array_remove_index(process_tree_list(getpid(), watch->strangers), 0);
    return pids->len ? pids : g_array_append_val(pids, watch->command);
}

/* A stopped process starts no other. */
static void kill_all(const struct watch *watch)
{
    g_autoptr(GArray) stopped = g_array_new(FALSE, FALSE, sizeof(pid_t));
    for (guint known = G_MAXUINT; known != stopped->len;) {
        known = stopped->len;
        g_autoptr(GArray) pids = list_processes(watch);
        for (guint i = 0; i < pids->len; i++) {
            pid_t pid = g_array_index(pids, pid_t, i);
            if (!process_tree_has(stopped, pid) && kill(pid, SIGSTOP) == 0)
                g_array_append_val(stopped, pid);
        }
    }
    for (guint i = 0; i < stopped->len; i++)
        kill(g_array_index(stopped, pid_t, i), SIGKILL);
    for (guint i = 0, tries = 0; i < stopped->len; i++)
        while (process_tree_is_alive(g_array_index(stopped, pid_t, i)) && tries++ < REAPING_TRIES)
            usleep(REAPING_PAUSE_MICROSECONDS);
    while (waitpid(-1, NULL, WNOHANG | __WALL) > 0)
        continue;
}

/* As the agent reads --dump-file. */
static char *dump_file_of(pid_t pid)
{
    GString *path = g_string_new(NULL);
    for (const char *at = option_text(OPTION_DUMP_FILE); *at; at++) {
        if (at[0] == '%' && at[1] == 'p')
            g_string_append_printf(path, "%d", pid);
        else
            g_string_append_c(path, *at);
        at += at[0] == '%' && (at[1] == 'p' || at[1] == '%');
    }
    return g_string_free(path, FALSE);
}

static void print_dump(pid_t pid, const char *text)
{
    g_autofree char *path = option_text(OPTION_DUMP_FILE) ? dump_file_of(pid) : NULL;
    int file = path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0600) : -1;
    bool is_saved = file >= 0 && dprintf(file, "%s", text) >= 0;
    if (path && !is_saved)
        message("cannot write %s: %s", path, g_strerror(errno));
    if (file >= 0)
        close(file);
    if (!is_saved)
        fputs(text, stderr);
}

/* Printing comes last, since a reader that has stalled may be why the command hangs. */
_Noreturn static void time_out(const struct watch *watch, double seconds)
{
    g_autoptr(GArray) pids = list_processes(watch);
    g_autoptr(GPtrArray) dumps = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < pids->len; i++)
        g_ptr_array_add(dumps,
                        dump_fetch_text_with(g_array_index(pids, pid_t, i), DUMP_OF_DOOMED_CHILD));
    kill_all(watch);
    for (guint i = 0; i < pids->len; i++)
        print_dump(g_array_index(pids, pid_t, i), dumps->pdata[i]);
    message("timed out after %g second%s; dumped and killed %u process%s", seconds,
            seconds == 1 ? "" : "s", pids->len, pids->len == 1 ? "" : "es");
    exit(EXIT_TIMED_OUT);
}

/* The command has left its own core, if any. */
_Noreturn static void end_like(int status)
{
    if (WIFEXITED(status))
        exit(WEXITSTATUS(status));
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, WTERMSIG(status));
    prctl(PR_SET_DUMPABLE, 0);
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    exit(EXIT_SIGNALLED + WTERMSIG(status));
}

/* What a terminal sends has reached the command too, since it is in the same process group. A
 * hang-up goes to the leader of a session alone. */
static bool is_for_command(const siginfo_t *info, pid_t command)
{
    if (info->si_code == SI_KERNEL)
        return info->si_signo == SIGHUP && getsid(0) == getpid();
    return info->si_signo != SIGCHLD && info->si_pid != command;
}

_Noreturn static void keep_watch(const struct watch *watch, const sigset_t *signals, double seconds)
{
    gint64 deadline = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
    for (;;) {
        int status;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
            if (ended == watch->command)
                end_like(status);
        gint64 left = deadline - g_get_monotonic_time();
        if (left <= 0)
            time_out(watch, seconds);
        siginfo_t info;
        struct timespec limit = {left / G_USEC_PER_SEC, left % G_USEC_PER_SEC * 1000};
        if (sigtimedwait(signals, &info, &limit) > 0 && is_for_command(&info, watch->command))
            kill(watch->command, info.si_signo);
    }
}

void watchdog_start(double seconds)
{
    sigset_t signals, old_mask;
    sigfillset(&signals);
    /* Job control stops this process along with the command. */
    sigdelset(&signals, SIGTSTP);
    sigdelset(&signals, SIGTTIN);
    sigdelset(&signals, SIGTTOU);
    sigprocmask(SIG_BLOCK, &signals, &old_mask);
    sighandler_t old_action = signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    pid_t watchdog = getpid();
    struct watch watch = {.strangers = process_tree_list(watchdog, NULL)};
    watch.command = fork();
    if (watch.command < 0)
        exit(trouble("cannot start the command: %s", g_strerror(errno)));
    if (watch.command > 0)
        keep_watch(&watch, &signals, seconds);

    /* Without the option, a SIGKILL for this pid would end the command too. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != watchdog)
        raise(SIGKILL);
    signal(SIGCHLD, old_action);
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
}
