/* Keeps a sanitizer's reports in the site table, each with the stack at which it was made. The
 * command might never see their text otherwise: a test runner often captures standard error.
 *
 * Also sees the strings that a sanitizer copies, for which it does not call malloc. */
#include "sanitizer_hooks.h"

#include "agent/heap/following.h"
#include "agent/heap/leak_search.h"
#include "agent/heap/sanitizer.h"
#include "agent/shared/heap_records.h"
#include "agent/sites/stack_store.h"
#include "runtime/adapters/interpose.h"
#include "unwind/base/memory.h"
#include "unwind/base/thread_blocks.h"

#include <errno.h>
#include <string.h>

static bool observes_strdup, observes_strndup;
static THREAD_LOCAL struct table_report *open_report;

/* A sanitizer reports a fault from its signal handler. The stack then starts at that fault, which
 * is the first exact frame after the trampoline's. */
static void leave_out_handler(struct workspace *workspace)
{
    const struct shake_frame *frames = workspace->native;
    size_t count = workspace->native_count, own = 0;
    while (own < count && frames[own].origin == frames[0].origin &&
           !(frames[own].flags & SHAKE_FRAME_EXACT_PC))
        own++;
    if (own + 1 < count && frames[own].flags & frames[own + 1].flags & SHAKE_FRAME_EXACT_PC)
        workspace_take_native(workspace, (struct native_stack){frames + own + 1, count - own - 1});
}

static table_ref store_stack(const struct call *call)
{
    struct workspace *workspace = memory_map(sizeof *workspace); /* the thread's may be in use */
    if (!workspace)
        return 0;
    workspace_capture_native(workspace, call);
    leave_out_handler(workspace);
    workspace_walk_managed(workspace, call, NULL, false, MANAGED_MAX_DEPTH);
    table_ref stack = 0;
    if (workspace->native_count && workspace_name_managed(workspace)) {
        workspace_locate_managed(workspace);
        stack = stack_store(workspace);
    }
    memory_unmap(workspace, sizeof *workspace);
    return stack;
}

static struct table_report *begin_report(const struct call *call)
{
    struct site_table *table = agent.table;
    struct table_report *report = table->heap.report_count++ < MAX_REPORTS
                                      ? site_table_allocate(table, sizeof *report)
                                      : NULL;
    if (report) {
        report->stack = store_stack(call);
        site_table_push(table, &table->heap.last_report, &report->previous);
    }
    return report;
}

static bool is_heading(const char *text)
{
    static const char *const marks[] = {
        "ERROR: AddressSanitizer: ",
        "ERROR: LeakSanitizer: ",
        "ERROR: ThreadSanitizer: ",
        "WARNING: ThreadSanitizer: ",
        "ERROR: MemorySanitizer: ",
        "WARNING: MemorySanitizer: ",
        "ERROR: UndefinedBehaviorSanitizer: ",
        " runtime error: ",
    };
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (strstr(text, marks[i]))
            return true;
    return false;
}

static void keep(const struct call *call, const char *text)
{
    if (is_heading(text))
        open_report = begin_report(call);
    struct table_report *report = open_report;
    if (leak_search_hear(text) || !report || report->length >= sizeof report->text)
        return;
    size_t length = strnlen(text, sizeof report->text - 1 - report->length);
    memcpy(report->text + report->length, text, length);
    report->length += (uint32_t)length;
    if (strncmp(text, "SUMMARY: ", strlen("SUMMARY: ")) == 0)
        open_report = NULL;
}

/* Every sanitizer passes each piece of what it prints to this function, and has an empty one. */
INTERPOSE_LIBC(void, __sanitizer_on_print, (const char *text))
{
    int saved_errno = errno;
    if (agent_is_stressing())
        keep(THIS_CALL(), text);
    errno = saved_errno;
    if (REAL(__sanitizer_on_print))
        REAL(__sanitizer_on_print)(text);
}

struct copy {
    char *(*function)(const char *text, size_t limit);
    const char *text;
    size_t limit;
    char *result;
};

static void make_copy(void *argument)
{
    struct copy *copy = argument;
    copy->result = copy->function(copy->text, copy->limit);
}

/* The sanitizer's function still runs, to check the text. If it does call malloc, that is no site.
 */
static char *observe_copy(const struct call *call, struct copy copy)
{
    size_t bytes = strnlen(copy.text, copy.limit) + 1;
    struct allocation allocation = allocation_observe(call, bytes);
    if (allocation.must_fail) {
        errno = ENOMEM;
        return NULL;
    }
    adapter_unobserved(make_copy, &copy);
    return following_add(allocation, copy.result, bytes);
}

static char *real_strdup(const char *text, size_t limit);

INTERPOSE_LIBC(char *, strdup, (const char *text))
{
    if (observes_strdup)
        return observe_copy(THIS_CALL(), (struct copy){real_strdup, text, PTRDIFF_MAX, NULL});
    return REAL(strdup)(text);
}

static char *real_strdup(const char *text, size_t limit)
{
    (void)limit;
    return REAL(strdup)(text);
}

INTERPOSE_LIBC(char *, strndup, (const char *text, size_t limit))
{
    if (observes_strndup)
        return observe_copy(THIS_CALL(), (struct copy){REAL(strndup), text, limit, NULL});
    return REAL(strndup)(text, limit);
}

void sanitizer_hooks_start(void)
{
    if (agent_observes_heap()) {
        observes_strdup = sanitizer_has("__asan_init") || sanitizer_has("__msan_init");
        observes_strndup = observes_strdup || sanitizer_has("__tsan_init");
    }
    if (!sanitizer_is_linked_in())
        return;
    if (agent_is_stressing())
        sanitizer_divert_to(&interposer___sanitizer_on_print);
    if (observes_strdup)
        sanitizer_divert_to(&interposer_strdup);
    if (observes_strndup)
        sanitizer_divert_to(&interposer_strndup);
}
