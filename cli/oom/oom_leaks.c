/* Compares the blocks that a search has found lost with those that the command always leaves. */
#include "oom_leaks.h"

#include "agent/shared/heap_records.h"
#include "cli/base/message.h"
#include "cli/run/progress.h"
#include "cli/stress/failure.h"
#include "cli/stress/sanitizer_report.h"
#include "cli/table/holdings.h"
#include "cli/table/table_reader.h"

enum {
    MAX_LISTED = 8 /* sites in one finding */
};

struct oom_leaks {
    struct stress *stress;
    struct run *usual;
    struct holdings *left; /* by the usual run */
};

void oom_leaks_ask(struct run_request *request)
{
    request->orders.records_all = request->orders.follows_frees = true;
    if (!request->chosen || request->chosen->len == 0)
        request->orders.injections = INJECT_NOWHERE;
    request->timeout *= TRACKING_SLOWDOWN;
}

static bool has_lost_track(const struct site_table *table)
{
    return table->heap.is_inexact || table->full || table->cramped;
}

struct oom_leaks *oom_leaks_new(struct stress *stress)
{
    progress_stage("learning what the command leaves at exit");
    struct run_request request = stress_request(stress, NULL);
    oom_leaks_ask(&request);
    g_autoptr(Run) run = launcher_run(&request);
    if (!run || run->ending == RUN_INTERRUPTED)
        return NULL;
    if (!run_has_passed(run)) {
        g_autofree char *ending = failure_ending(stress, run);
        stress_give_up(stress,
                       "the command %s without any stress in a search for leaks, which clears "
                       "freed memory: it reads some, or cannot be run twice",
                       ending);
        return NULL;
    }
    if (has_lost_track(run->table)) {
        stress_give_up(stress, "there was no room to track the command's blocks for --leaks");
        return NULL;
    }
    if (run->table->heap.hides_leaks) {
        const char *gap =
            "some leaks may be missed, as the command has another allocator than glibc's";
        message("%s", gap);
        results_add_unseen(stress->results, gap);
    }
    struct oom_leaks *leaks = g_new(struct oom_leaks, 1);
    *leaks = (struct oom_leaks){stress, g_steal_pointer(&run), holdings_new()};
    holdings_gather(leaks->left, leaks->usual->table, ALL_PROCESSES);
    return leaks;
}

void oom_leaks_free(struct oom_leaks *leaks)
{
    if (!leaks)
        return;
    holdings_free(leaks->left);
    run_free(leaks->usual);
    g_free(leaks);
}

bool oom_leaks_were_sought(const struct run *run)
{
    return run->table->heap.has_searched && !has_lost_track(run->table);
}

/* A usual run that calls exit makes no search, and all that it leaves may then be lost. */
static uint64_t count_usually_lost(const struct oom_leaks *leaks, uint64_t id)
{
    const struct site_table *table = leaks->usual->table;
    const struct table_site *site = site_table_find(table, &table->sites, id);
    const struct table_leak *searched = site_table_find(table, &table->heap.leaks, id);
    uint64_t left = site ? holdings_at(leaks->left, table, site).live_blocks : 0;
    return searched ? MAX(left - MIN(left, searched->reachable), searched->lost) : left;
}

/* Of struct table_leak. */
static GPtrArray *list_new_losses(const struct oom_leaks *leaks, const struct run *run)
{
    GPtrArray *losses = table_index(run->table, &run->table->heap.leaks, sizeof(struct table_leak));
    for (guint i = losses->len; i-- > 0;) {
        const struct table_leak *loss = losses->pdata[i];
        if (loss->lost == 0 || loss->lost <= count_usually_lost(leaks, loss->key))
            g_ptr_array_remove_index_fast(losses, i);
    }
    return losses;
}

/* What hangs on a block that is always lost goes with that one. */
bool oom_leaks_found(const struct oom_leaks *leaks, const struct run *run)
{
    g_autoptr(GPtrArray) losses = list_new_losses(leaks, run);
    for (guint i = 0; oom_leaks_were_sought(run) && i < losses->len; i++)
        if (((const struct table_leak *)losses->pdata[i])->heads)
            return true;
    return false;
}

struct ranked_leak {
    struct result_leak leak;
    uint32_t shared_frames; /* with the allocation that failed */
    uint64_t id;
};

/* The nearest leak leads. One that `main` has after any error would hide the others. */
static gint by_nearness(gconstpointer left, gconstpointer right)
{
    const struct ranked_leak *a = left, *b = right;
    if (a->shared_frames != b->shared_frames)
        return a->shared_frames > b->shared_frames ? -1 : 1;
    if (a->leak.bytes != b->leak.bytes)
        return a->leak.bytes > b->leak.bytes ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static struct result_stack stack_of_site(const struct stress *stress, const struct run *run,
                                         uint64_t id)
{
    const struct table_site *site = site_table_find(run->table, &run->table->sites, id);
    return failure_stack(stress, run, site ? site->stack : 0);
}

bool oom_leaks_add_finding(const struct oom_leaks *leaks, struct run *run, uint64_t failed_site)
{
    struct stress *stress = leaks->stress;
    struct result_stack failed = stack_of_site(stress, run, failed_site);
    struct result_leak listed[MAX_LISTED] = {0};
    struct result_finding finding = {.kind = FINDING_LEAK, .leaks = listed};
    g_autoptr(GPtrArray) losses = list_new_losses(leaks, run);
    g_autoptr(GArray) ranked = g_array_new(FALSE, FALSE, sizeof(struct ranked_leak));
    for (guint i = 0; i < losses->len; i++) {
        const struct table_leak *loss = losses->pdata[i];
        struct result_stack stack = stack_of_site(stress, run, loss->key);
        if (site_filter_suppresses(&stress->filter, stress->results, stack))
            continue;
        finding.leaked_bytes = count_sum(finding.leaked_bytes, loss->lost_bytes);
        struct ranked_leak item = {{stack, loss->lost_bytes, loss->lost},
                                   results_shared_frames(stress->results, stack, failed),
                                   loss->key};
        if (loss->heads)
            g_array_append_val(ranked, item);
    }
    if (ranked->len == 0)
        return false;
    g_array_sort(ranked, by_nearness);
    for (; finding.leak_count < MIN(ranked->len, MAX_LISTED); finding.leak_count++)
        listed[finding.leak_count] =
            g_array_index(ranked, struct ranked_leak, finding.leak_count).leak;
    finding.stack = listed[0].stack;
    finding.report = sanitizer_report_of_leaks(stress, run);
    failure_add_described(stress, run, finding);
    return true;
}
