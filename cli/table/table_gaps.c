/* Says what a run could not observe. */
#include "table_gaps.h"

#include "agent/shared/heap_records.h"
#include "cli/base/message.h"
#include "cli/results/safe_text.h"
#include "table_reader.h"

enum {
    MAX_NAMES = 10 /* in one sentence */
};

/* What comes before and after the names. */
static const char *const blind_spot_wording[BLIND_SPOT_KINDS][2] = {
    [BLIND_PROGRAM] = {"programs that ran without the agent",
                       "they are static or setuid, or were started as another user, in a new pid "
                       "namespace, or without LD_PRELOAD and STACKSHAKE_TABLE"},
    [BLIND_DEEP_BOUND] = {"direct calls into a runtime from libraries opened with RTLD_DEEPBIND",
                          "they bind past the agent to a runtime that they link"},
    [BLIND_DEEP_HEAP] = {"allocations in libraries opened with RTLD_DEEPBIND",
                         "they bind past the agent, and past the program's allocator"},
    [BLIND_NAMESPACE] = {"allocations in libraries opened with dlmopen",
                         "they have a C library of their own"},
    [BLIND_STRICT_MODE] = {"threads in seccomp's strict mode",
                           "it forbids the agent's system calls"},
    [BLIND_SANITIZER] = {"calls of some functions of the program's sanitizer",
                         "they cannot be hooked; link it as a shared library"},
};

G_GNUC_PRINTF(2, 3) static void tell(struct results *results, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *shown = safe_text(text, TEXT_LINE);
    message("%s", shown);
    results_add_unseen(results, text);
}

static gint by_text(gconstpointer left, gconstpointer right)
{
    return g_strcmp0(*(char *const *)left, *(char *const *)right);
}

static void explain_blind_spots(const struct site_table *table, const GPtrArray *spots,
                                enum blind_spot_kind kind, struct results *results)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < spots->len; i++) {
        const struct table_blind_spot *spot = spots->pdata[i];
        if (spot->kind == kind)
            g_ptr_array_add(names, (char *)table_text(table, spot->name));
    }
    if (names->len == 0)
        return;
    g_ptr_array_sort(names, by_text);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->len, MAX_NAMES); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
    if (names->len > MAX_NAMES)
        g_string_append_printf(list, " and %u more", names->len - MAX_NAMES);
    tell(results, "not seen: %s (%s); %s", blind_spot_wording[kind][0], list->str,
         blind_spot_wording[kind][1]);
}

bool table_explain_gaps(const struct site_table *table, const char *program,
                        struct results *results)
{
    const char *failure = table_text(table, table->failure);
    if (failure)
        tell(results, "the agent could not start its unwinder: %s", failure);
    else if (!table->process_count)
        tell(results,
             "the agent was not loaded into %s; is it setuid, static, or does it have file "
             "capabilities?",
             program);
    if (table->full)
        tell(results, "the site table is full, so later sites are missing; --depth makes fewer");
    if (table->cramped)
        tell(results, "a process had too little address space for the site table, so some of its "
                      "sites are missing; --depth makes fewer");
    if (table->heap.is_inexact)
        tell(results,
             "live and peak bytes are not exact: a process had no room to track some blocks");
    if (table->heap.report_count >= MAX_REPORTS)
        tell(results, "a sanitizer makes %d reports or more in a run, and later ones are not seen",
             MAX_REPORTS);
    g_autoptr(GPtrArray) spots = table_blind_spots(table);
    for (enum blind_spot_kind kind = 0; kind < BLIND_SPOT_KINDS; kind++)
        if (kind != BLIND_DEEP_BOUND || table->last_runtime)
            explain_blind_spots(table, spots, kind, results);
    return table->process_count != 0;
}

bool table_explain_runtimes(const struct site_table *table, struct results *results)
{
    g_autoptr(GPtrArray) runtimes = table_list_runtimes(table);
    bool any = false;
    for (guint i = 0; i < runtimes->len; i++) {
        const struct table_runtime *runtime = runtimes->pdata[i];
        const char *name = table_text(table, runtime->name);
        const char *refusal = table_text(table, runtime->refusal);
        const char *note = table_text(table, runtime->note);
        if (name && note)
            tell(results, "%s: %s", name, note);
        if (name && refusal) {
            tell(results, "found %s, but left it alone: %s", name, refusal);
            any = true;
        }
    }
    return any;
}
