/* Ends the runs under way once this process is gone. It learns of them through a socket. */
#include "guard.h"

#include "agent/shared/options.h"
#include "cli/base/message.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct news {
    enum {
        RUN_EXPECTED,
        RUN_STARTED,
        RUN_ENDED
    } event;
    pid_t run;
};

struct process {
    pid_t parent, session;
    unsigned long long started; /* in clock ticks since boot */
};

/* What the guard knows. Both sets hold pids. */
struct watch {
    GHashTable *runs, *stopped;
    char *table_setting; /* how a run's STACKSHAKE_TABLE starts */
    unsigned long long started;
};

static int channel = -1;
static pid_t guard;

static char *read_about(pid_t pid, const char *file, size_t *size)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, file);
    char *text = NULL;
    g_file_get_contents(path, &text, size, NULL);
    return text;
}

static bool read_process(pid_t pid, struct process *process)
{
    /* The places of these fields in /proc/PID/stat, counted from the end of the name. */
    enum {
        PARENT = 2,
        SESSION = 4,
        STARTED = 20
    };
    g_autofree char *text = read_about(pid, "stat", NULL);
    const char *rest = text ? strrchr(text, ')') : NULL;
    g_auto(GStrv) fields = g_strsplit(rest ? rest : "", " ", 0);
    if (g_strv_length(fields) <= STARTED)
        return false;
    *process = (struct process){(pid_t)strtol(fields[PARENT], NULL, 10),
                                (pid_t)strtol(fields[SESSION], NULL, 10),
                                strtoull(fields[STARTED], NULL, 10)};
    return true;
}

/* In another pid namespace, the path of a table may name another stackshake. */
static bool shares_pid_namespace(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/ns/pid", pid);
    g_autofree char *its = g_file_read_link(path, NULL);
    g_autofree char *ours = g_file_read_link("/proc/self/ns/pid", NULL);
    return g_strcmp0(its, ours) == 0;
}

static bool has_our_table(const struct watch *watch, pid_t pid)
{
    size_t size = 0;
    g_autofree char *settings = read_about(pid, "environ", &size);
    for (size_t at = 0; settings && at < size; at += strlen(settings + at) + 1)
        if (g_str_has_prefix(settings + at, watch->table_setting))
            return shares_pid_namespace(pid);
    return false;
}

static bool has(GHashTable *set, pid_t pid)
{
    return g_hash_table_contains(set, GINT_TO_POINTER(pid));
}

/* A daemon has left both its parent and its session, but as a rule not its environment. */
static bool belongs_to_a_run(const struct watch *watch, pid_t pid)
{
    struct process process;
    return read_process(pid, &process) && process.started >= watch->started &&
           (has(watch->runs, pid) || has(watch->runs, process.session) ||
            has(watch->stopped, process.parent) || has_our_table(watch, pid));
}

/* A stopped process starts no other, and its children can still be told by their parent. */
static bool stop_more(struct watch *watch)
{
    guint known = g_hash_table_size(watch->stopped);
    g_autoptr(GDir) folder = g_dir_open("/proc", 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        pid_t pid = (pid_t)strtol(name, NULL, 10);
        if (pid > 1 && pid != getpid() && !has(watch->stopped, pid) &&
            belongs_to_a_run(watch, pid)) {
            kill(pid, SIGSTOP);
            g_hash_table_add(watch->stopped, GINT_TO_POINTER(pid));
        }
    }
    return g_hash_table_size(watch->stopped) > known;
}

static void kill_process(void *pid, G_GNUC_UNUSED void *value, G_GNUC_UNUSED void *unused)
{
    kill(GPOINTER_TO_INT(pid), SIGKILL);
}

static void kill_run(void *pid, G_GNUC_UNUSED void *value, G_GNUC_UNUSED void *unused)
{
    kill(-GPOINTER_TO_INT(pid), SIGKILL);
    kill(GPOINTER_TO_INT(pid), SIGKILL);
}

static void end_runs(struct watch *watch)
{
    /* A /proc that belongs to an outer pid namespace lists other numbers than kill takes. */
    g_autofree char *self = g_file_read_link("/proc/self", NULL);
    if (!self || strtol(self, NULL, 10) != getpid()) {
        g_hash_table_foreach(watch->runs, kill_run, NULL);
        return;
    }
    while (stop_more(watch))
        continue;
    g_hash_table_foreach(watch->stopped, kill_process, NULL);
}

/* Returns when the other end is closed, and says whether a run was under way then. */
static bool follow_news(struct watch *watch)
{
    bool is_expected = false;
    struct news news;
    while (recv(STDIN_FILENO, &news, sizeof news, MSG_WAITALL) == sizeof news) {
        is_expected = news.event == RUN_EXPECTED;
        if (news.event == RUN_STARTED && news.run > 0)
            g_hash_table_add(watch->runs, GINT_TO_POINTER(news.run));
        else if (news.event == RUN_ENDED)
            g_hash_table_remove(watch->runs, GINT_TO_POINTER(news.run));
    }
    return is_expected || g_hash_table_size(watch->runs) > 0;
}

/* The guard closes every other descriptor, since a reader of our output waits until all writers
 * have closed it. It takes a name that `killall stackshake` passes over. */
_Noreturn static void keep_watch(int socket, pid_t launcher, unsigned long long started)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    prctl(PR_SET_NAME, "shake-guard");
    dup2(socket, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    struct watch watch = {
        .runs = g_hash_table_new(NULL, NULL),
        .stopped = g_hash_table_new(NULL, NULL),
        .table_setting =
            g_strdup_printf("%s=/proc/%d/fd/", agent_options[OPTION_TABLE].variable, launcher),
        .started = started,
    };
    if (follow_news(&watch))
        end_runs(&watch);
    _exit(0);
}

/* A container's first process may never wait for an orphan. */
static void dismiss(void)
{
    close(channel);
    waitpid(guard, NULL, 0);
}

void guard_start(void)
{
    int ends[2] = {-1, -1};
    pid_t launcher = getpid();
    struct process self = {0};
    read_process(launcher, &self);
    guard = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (guard == 0)
        keep_watch(ends[1], launcher, self.started);
    if (guard > 0) {
        channel = ends[0];
        atexit(dismiss);
    } else {
        message("if stackshake is killed, the command will go on: %s", strerror(errno));
        close(ends[0]);
    }
    close(ends[1]);
}

static void tell(struct news news)
{
    send(channel, &news, sizeof news, MSG_NOSIGNAL);
}

void guard_expect_run(void)
{
    tell((struct news){RUN_EXPECTED, 0});
}

void guard_note_start(pid_t run)
{
    tell((struct news){RUN_STARTED, run});
}

void guard_note_end(pid_t run)
{
    tell((struct news){RUN_ENDED, run});
}
