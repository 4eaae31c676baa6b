/* Finds out from /proc whether a process's agent would get a request for a dump. */
#include "dump_target.h"

#include "agent/shared/dump_protocol.h"
#include "unwind/base/pages.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* A thread blocks signals for a moment in many places, and an agent needs a moment to start. */
    TRIES = 30,
    PAUSE_MICROSECONDS = 10000,
    /* How many threads are compared for the one that a signal disturbs least. */
    CANDIDATES = 8,
};

/* In the order in which they are told apart. */
enum verdict {
    READY,
    GONE,
    FORBIDDEN,
    NO_AGENT,
    TAKEN,
    SANDBOXED,
    NOT_LISTENING,
    STOPPED,
    BLOCKED,
};

static const char *const explanations[] = {
    [GONE] = "does not exist, or has ended",
    [FORBIDDEN] = "is not yours to inspect",
    [NO_AGENT] = "has no agent",
    [TAKEN] = "has taken SIGURG, which asks for a dump, for its own use",
    [SANDBOXED] = "has installed a seccomp filter, which a dump might break",
    [NOT_LISTENING] = "has the agent, but that is not listening",
    [STOPPED] = "is stopped",
    [BLOCKED] = "has blocked SIGURG, which asks for a dump, in every thread",
};

static char *read_task_file(pid_t pid, pid_t tid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/%s", pid, tid, name);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_steal_pointer(&text) : NULL;
}

/* `label` starts with a newline, which a thread's name cannot hold. */
static const char *field(const char *status, const char *label)
{
    const char *line = status ? strstr(status, label) : NULL;
    return line ? line + strlen(label) : "";
}

static bool has_request_signal(const char *status, const char *label)
{
    return strtoull(field(status, label), NULL, 16) >> (REQUEST_SIGNAL - 1) & 1;
}

static bool has_mark(const char *maps)
{
    for (const char *line = maps; line; line = strchr(line + 1, '\n')) {
        char *rest;
        uint64_t start = strtoull(line, &rest, 16);
        uint64_t end = *rest == '-' ? strtoull(rest + 1, &rest, 16) : 0;
        if (end - start == LISTENING_MARK_PAGES * page_bytes() &&
            strncmp(rest, " ---s", strlen(" ---s")) == 0)
            return true;
    }
    return false;
}

static enum verdict judge_agent(pid_t pid, pid_t tid)
{
    g_autofree char *maps = read_task_file(pid, tid, "maps");
    bool has_agent = maps && strstr(maps, AGENT_FILE_SUFFIX);
    if (has_agent && has_mark(maps))
        return READY;
    g_autofree char *status = read_task_file(pid, tid, "status");
    if (!status || (maps && !*maps))
        return GONE;
    if (!maps)
        return FORBIDDEN;
    if (!has_agent)
        return NO_AGENT;
    if (has_request_signal(status, "\nSigCgt:\t") || has_request_signal(status, "\nSigIgn:\t"))
        return TAKEN;
    return *field(status, "\nSeccomp:\t") > '0' ? SANDBOXED : NOT_LISTENING;
}

/* A wait in a futex goes on after a signal as if nothing had happened. Some others start over. */
static bool is_in_futex(pid_t pid, pid_t tid)
{
    g_autofree char *channel = read_task_file(pid, tid, "wchan");
    return channel && strstr(channel, "futex");
}

/* Stores the best thread, or if none can be signalled, any that is alive. */
static enum verdict choose_thread(pid_t pid, pid_t *chosen)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) tasks = g_dir_open(path, 0, NULL);
    enum verdict verdict = GONE;
    int candidates = 0;
    for (const char *name; tasks && candidates < CANDIDATES && (name = g_dir_read_name(tasks));) {
        pid_t tid = (pid_t)strtol(name, NULL, 10);
        g_autofree char *status = read_task_file(pid, tid, "status");
        char state = *field(status, "\nState:\t");
        if (!state || state == 'Z' || state == 'X' ||
            strtol(field(status, "\nTgid:\t"), 0, 10) != pid)
            continue;
        if (state == 'T' || state == 't' || has_request_signal(status, "\nSigBlk:\t")) {
            if (verdict != READY) {
                verdict = state == 'T' || state == 't' ? STOPPED : BLOCKED;
                *chosen = tid;
            }
            continue;
        }
        bool best = state == 'S' && is_in_futex(pid, tid);
        if (best || verdict != READY || state == 'R')
            *chosen = tid;
        verdict = READY;
        candidates += best ? CANDIDATES : 1;
    }
    return verdict;
}

static enum verdict judge(pid_t pid, pid_t *tid)
{
    enum verdict threads = choose_thread(pid, tid);
    enum verdict agent = threads == GONE ? GONE : judge_agent(pid, *tid);
    return agent == READY ? threads : agent;
}

static bool may_pass(enum verdict verdict)
{
    return verdict == NOT_LISTENING || verdict == BLOCKED || verdict == GONE;
}

pid_t dump_target_thread(pid_t pid, char **problem)
{
    pid_t tid = 0;
    enum verdict verdict = judge(pid, &tid);
    for (int try = 1; try < TRIES && may_pass(verdict) && tid; try++) {
        usleep(PAUSE_MICROSECONDS);
        tid = 0;
        verdict = judge(pid, &tid);
    }
    if (verdict == READY)
        return tid;
    *problem = g_strdup_printf("process %d %s", pid, explanations[verdict]);
    return 0;
}
