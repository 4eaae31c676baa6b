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

static bool read_from_outside(pid_t pid, unsigned flags, const char *why_not_asked,
                              struct snapshot *snapshot, char **problem)
{
    struct space *space = process_space_open(pid);
    if (!space) {
        *problem = refusal_explain(pid, errno, why_not_asked);
        return false;
    }
    char command_line[COMMAND_LINE_BYTES];
    g_autofree char *path = g_strconcat(space->folder, "/cmdline", NULL);
    task_read_command_line(path, command_line);
    struct outside_subject subject = {space, process_tree_inner_id(pid), time(NULL), command_line,
                                      ""};

    if (flags & DUMP_OF_DOOMED_CHILD)
        process_space_hold_all(space);
    const char *failure = outside_survey_take(&subject, snapshot);
    process_space_close(space);
    if (failure)
        *problem = g_strdup_printf("process %d could not be read: %s", pid, failure);
    return !failure;
}

bool dump_fetch(pid_t pid, unsigned flags, struct snapshot *snapshot, char **problem)
{
    struct snapshot received = {0};
    g_autofree char *why_not_asked = NULL;
    bool fetched = agent_request_dump(pid, &received, &why_not_asked);
    if (!fetched) {
        snapshot_free(&received);
        fetched = read_from_outside(pid, flags, why_not_asked, &received, problem);
    }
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
