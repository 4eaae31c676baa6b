/* Reads the reports that the agent has kept. */
#include "sanitizer_report.h"

#include "agent/shared/heap_records.h"
#include "cli/table/table_reader.h"
#include "failure.h"

#include <string.h>

#define LEAKS_HEADING "LeakSanitizer: detected memory leaks"

static GPtrArray *reports_of(const struct run *run)
{
    return table_list(run->table, run->table->heap.last_report, sizeof(struct table_report));
}

static bool heading_has(const struct table_report *report, const char *words)
{
    const char *end = memchr(report->text, '\n', sizeof report->text);
    return end && memmem(report->text, (size_t)(end - report->text), words, strlen(words));
}

static bool is_error(const struct table_report *report)
{
    return !heading_has(report, LEAKS_HEADING) && !heading_has(report, "Sanitizer: ABRT ");
}

/* Without the agent's frames, and without the process ids and code addresses that differ each time.
 */
static const char *text_of(const struct stress *stress, const struct table_report *report)
{
    g_autofree char *text = g_strndup(report->text, sizeof report->text);
    g_autoptr(GRegex) noise = g_regex_new(
        "^ +#\\d+ "
        ".*(libstackshake-agent\\.so|/agent/(hooks|heap)/\\w+\\.c:|/adapter_support\\.c:).*\\n|"
        "==\\d+==| \\(pid=\\d+\\)|^ +#\\d+ \\K0x\\w+ +(in )?|"
        "( at | \\()pc 0x\\w+ bp 0x\\w+ sp 0x\\w+( T\\d+\\))?",
        G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(noise, text, -1, 0, "", 0, NULL);
    return results_intern(stress->results, plain);
}

/* In a program that has the sanitizer linked in, an interceptor may go by a plain name such as
 * "free". Only those call the sanitizer's C++ functions. */
static bool is_interceptor(const struct result_frame *frame, const struct result_frame *callee)
{
    return callee && callee->module == frame->module && results_frame_is_sanitizers(callee) &&
           strstr(callee->function ?: "", "::");
}

static struct result_stack stack_of(const struct stress *stress, const struct run *run,
                                    const struct table_report *report)
{
    struct result_stack stack = failure_stack(stress, run, report->stack);
    for (const struct result_frame *callee = NULL; stack.depth > 1; stack.frames++, stack.depth--) {
        const struct result_frame *frame = results_frame(stress->results, stack.frames[0]);
        if (!results_frame_is_sanitizers(frame) && !is_interceptor(frame, callee))
            break;
        callee = frame;
    }
    return stack;
}

static bool is_usual(const struct stress *stress, struct result_stack stack)
{
    if (!stress->usual)
        return false;
    g_autoptr(GPtrArray) reports = reports_of(stress->usual);
    for (guint i = 0; i < reports->len; i++) {
        struct result_stack usual = stack_of(stress, stress->usual, reports->pdata[i]);
        if (is_error(reports->pdata[i]) &&
            (!stack.depth || results_same_location(stress->results, usual, stack)))
            return true;
    }
    return false;
}

struct sanitizer_report sanitizer_report_of_error(const struct stress *stress,
                                                  const struct run *run)
{
    g_autoptr(GPtrArray) reports = reports_of(run);
    for (guint i = 0; i < reports->len; i++) {
        if (!is_error(reports->pdata[i]))
            continue;
        struct result_stack stack = stack_of(stress, run, reports->pdata[i]);
        if (!is_usual(stress, stack))
            return (struct sanitizer_report){text_of(stress, reports->pdata[i]), stack};
    }
    return (struct sanitizer_report){0};
}

const char *sanitizer_report_of_leaks(const struct stress *stress, const struct run *run)
{
    g_autoptr(GPtrArray) reports = reports_of(run);
    for (guint i = 0; i < reports->len; i++)
        if (heading_has(reports->pdata[i], LEAKS_HEADING))
            return text_of(stress, reports->pdata[i]);
    return NULL;
}
