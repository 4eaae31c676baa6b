/* Gets the dump of a process: from its agent if that can be asked, and otherwise from outside. */
#include "dump_client.h"

#include "agent/shared/snapshot_print.h"
#include "agent_request.h"
#include "outside_survey.h"
#include "process_tree.h"
#include "refusal.h"
#include "source_naming.h"
#include "unwind/space/process_space.h"
#include "unwind/space/task_files.h"

#include <errno.h>
#include <time.h>

enum {
    /* A process that calls exec during a dump is read again. */
    OUTSIDE_TRIES = 5
};

/* Returns null, or why it has failed. */
static const char *read_process(struct space *space, pid_t pid, unsigned flags,
                                struct snapshot *snapshot)
{
    char command_line[COMMAND_LINE_BYTES];
    g_autofree char *path = g_strconcat(space->folder, "/cmdline", NULL);
    task_read_command_line(path, command_line);
    struct outside_subject subject = {space, process_tree_inner_id(pid), time(NULL), command_line,
                                      ""};

    if (flags & DUMP_OF_DOOMED_CHILD)
        process_space_hold_all(space);
    return outside_survey_take(&subject, snapshot);
}

static bool read_from_outside(pid_t pid, unsigned flags, const char *why_not_asked,
                              struct snapshot *snapshot, char **problem)
{
    const char *failure = NULL;
    for (int try = 0; try < OUTSIDE_TRIES; try++) {
        const char *kind = NULL;
        struct space *space = process_space_open(pid, &kind);
        if (!space) {
            *problem = kind ? g_strdup_printf(
                                  "%s, and is %s, which this stackshake cannot read from outside",
                                  why_not_asked, kind)
                            : refusal_explain(pid, errno, why_not_asked);
            return false;
        }
        snapshot_free(snapshot);
        failure = read_process(space, pid, flags, snapshot);
        bool is_gone = process_space_is_gone(space);
        process_space_close(space);
        if (!is_gone)
            break;
        failure = "it keeps calling exec";
    }
    if (failure)
        *problem = g_strdup_printf("process %d could not be read: %s", pid, failure);
    return !failure;
}

bool dump_fetch(pid_t pid, unsigned flags, struct snapshot *snapshot, char **problem)
{
    struct snapshot received = {0};
    g_autofree char *why_not_asked = NULL;
    bool fetched = agent_request_dump(pid, &received, &why_not_asked);
    if (!fetched)
        fetched = read_from_outside(pid, flags, why_not_asked, &received, problem);
    if (fetched)
        source_naming_copy(snapshot, &received, pid, flags & DUMP_HIDES_RUNTIME);
    snapshot_free(&received);
    return fetched;
}

char *dump_fetch_text_with(pid_t pid, unsigned flags)
{
    g_autofree char *problem = NULL;
    struct snapshot snapshot = {0};
    if (!dump_fetch(pid, flags, &snapshot, &problem))
        return g_strconcat("\nNo dump: ", problem, "\n", NULL);
    struct buffer text = {0};
    snapshot_print(&snapshot, &text);
    char *copy = g_strdup(text.size ? text.bytes : "");
    buffer_free(&text);
    snapshot_free(&snapshot);
    return copy;
}

char *dump_fetch_text(pid_t pid)
{
    return dump_fetch_text_with(pid, 0);
}
