/* Finds a run's processes among the latest ones that the agent has noted in the site table. */
#include "run_session.h"

#include "cli/dump/dump_client.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_DUMPS = 8 /* nobody reads more at one time */
};

static GPtrArray *list_processes(const struct run *run)
{
    GPtrArray *pids = g_ptr_array_new();
    for (size_t i = 0; i < TABLE_PIDS; i++) {
        pid_t pid = run->table->pids[i];
        /* A process is noted again after exec. */
        if (pid > 0 && getsid(pid) == run->pid &&
            !g_ptr_array_find(pids, GINT_TO_POINTER(pid), NULL))
            g_ptr_array_add(pids, GINT_TO_POINTER(pid));
    }
    return pids;
}

/* Whole groups, to reach the processes that have no agent too. */
void run_session_kill(const struct run *run)
{
    kill(-run->pid, SIGKILL);
    g_autoptr(GPtrArray) pids = list_processes(run);
    for (guint i = 0; i < pids->len; i++) {
        pid_t group = getpgid(GPOINTER_TO_INT(pids->pdata[i]));
        if (group > 1)
            kill(-group, SIGKILL);
    }
}

char *run_session_dump(const struct run *run)
{
    g_autoptr(GPtrArray) pids = list_processes(run);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < MIN(pids->len, MAX_DUMPS); i++) {
        g_autofree char *dump = dump_fetch_text(GPOINTER_TO_INT(pids->pdata[i]));
        g_string_append(text, dump);
    }
    return text->len ? g_strdup(text->str + strspn(text->str, "\n")) : NULL;
}
