/* Reads a failure off a run. */
#include "failure.h"

#include "cli/results/tests.h"
#include "cli/run/progress.h"
#include "cli/table/injection_list.h"
#include "cli/table/table_reader.h"
#include "failing_tests.h"
#include "places.h"
#include "replay.h"
#include "sanitizer_report.h"

#include <signal.h>
#include <string.h>

/* The agent also hears of a child's crash, which a wrapper may turn into any exit status. That
 * tells nothing if some child crashes in the usual run too, as a test of crashes does. */
static bool has_recorded_crash(const struct stress *stress, const struct run *run)
{
    return run->table->crash_signal && !stress->usual->table->crash_signal;
}

bool failure_is_visible(const struct stress *stress, const struct run *run)
{
    if (run->ending != RUN_EXITED)
        return run->ending != RUN_INTERRUPTED;
    bool is_excused = run->status == 0 ||
                      (!has_recorded_crash(stress, run) && failing_tests_excuse(stress, run) &&
                       !sanitizer_report_of_error(stress, run).text);
    return !is_excused || (stress->compares_output &&
                           !run_output_same_stdout(&run->output, &stress->usual->output));
}

bool failure_happened(const struct stress *stress, const struct run *run)
{
    return failure_is_visible(stress, run) ||
           (stress->counts_touches && run->table->has_touch && run->ending != RUN_INTERRUPTED);
}

char *failure_ending(const struct stress *stress, const struct run *run)
{
    if (run->table->has_touch && !failure_is_visible(stress, run))
        return g_strdup("touched freed memory");
    if (run->ending == RUN_HUNG)
        return g_strdup_printf("timed out after %.3g s", run->request.timeout_growth > 0
                                                             ? run->seconds_waited
                                                             : run->request.timeout);
    if (run->ending == RUN_KILLED && sigabbrev_np(run->status))
        return g_strdup_printf("was killed by SIG%s", sigabbrev_np(run->status));
    if (run->ending == RUN_KILLED)
        return g_strdup_printf("was killed by signal %d", run->status);
    if (run->status == 0 && stress->compares_output)
        return g_strdup("printed something else");
    return g_strdup_printf("exited with status %d", run->status);
}

int failure_signal(const struct stress *stress, const struct run *run)
{
    if (has_recorded_crash(stress, run))
        return run->table->crash_signal;
    return run->ending == RUN_KILLED ? run->status : 0;
}

struct result_stack failure_stack(const struct stress *stress, const struct run *run,
                                  table_ref stack)
{
    return results_copy_stack(stress->results, table_names_stack(stress->names, run->table, stack));
}

struct result_stack failure_crash_stack(const struct stress *stress, const struct run *run)
{
    table_ref stack = has_recorded_crash(stress, run) ? run->table->crash_stack : 0;
    return failure_stack(stress, run, stack);
}

bool failure_is_suppressed(struct stress *stress, const struct run *run)
{
    return site_filter_suppresses(&stress->filter, stress->results,
                                  failure_crash_stack(stress, run)) ||
           site_filter_suppresses(&stress->filter, stress->results,
                                  sanitizer_report_of_error(stress, run).stack) ||
           site_filter_suppresses(&stress->filter, stress->results,
                                  failure_stack(stress, run, run->table->touch_stack));
}

static void describe_failure(const struct stress *stress, const struct run *run,
                             struct result_finding *finding)
{
    finding->touched = failure_stack(stress, run, run->table->touch_stack);
    if (run->table->has_touch && !failure_is_visible(stress, run)) {
        finding->kind = FINDING_USE;
        finding->stack = finding->touched;
        finding->touched = (struct result_stack){0};
    } else if (run->ending == RUN_HUNG) {
        finding->kind = FINDING_HANG;
        finding->dump = run->dump;
    } else if (failure_signal(stress, run)) {
        finding->kind = FINDING_CRASH;
        finding->signal = failure_signal(stress, run);
        finding->stack = failure_crash_stack(stress, run);
    } else {
        finding->kind = FINDING_EXIT;
        finding->status = run->status;
        finding->output_changed = run->status == 0;
    }
}

/* A sanitizer that is told to abort does so beneath its own frames, so its stack is the better. */
static void add_sanitizers_report(const struct stress *stress, const struct run *run,
                                  struct result_finding *finding)
{
    struct sanitizer_report report = sanitizer_report_of_error(stress, run);
    finding->report = report.text;
    if (!report.text && stress->mode == RUN_GC)
        finding->report = sanitizer_report_of_leaks(stress, run);
    if (!report.text || (finding->kind != FINDING_EXIT && finding->signal != SIGABRT))
        return;
    if (stress->mode == RUN_OOM)
        *finding = (struct result_finding){.kind = FINDING_SANITIZER, .report = report.text};
    if (report.stack.depth)
        finding->stack = report.stack;
}

/* The test in which it failed says more than the one in which the collector ran. */
static struct result_test find_test(struct results *results, const struct result_finding *finding)
{
    const struct result_site *site =
        finding->injection_count
            ? results_find_site(results, finding->injections[finding->injection_count - 1].site)
            : NULL;
    struct result_stack none = {0};
    const struct result_stack stacks[] = {finding->lost ? finding->lost->used : none,
                                          finding->stack, site ? site->stack : none};
    struct result_test test = {0};
    for (size_t i = 0; !test.name && i < G_N_ELEMENTS(stacks); i++)
        test = tests_name_running(results, stacks[i]);
    return test;
}

/* A place has more sites than were blamed, and those may hide the bug. So it is tried. */
static char *try_source_replay(const struct stress *stress, const GArray *injections)
{
    g_autoptr(GPtrArray) places =
        stress->mode == RUN_GC && !stress->only ? places_of(stress, injections) : NULL;
    if (!places || launcher_interruption())
        return NULL;
    g_autoptr(GArray) chosen = injection_list_new();
    places_choose_sites(stress, places, chosen);
    struct run_request request = stress_request(stress, chosen);
    request.orders.records_all = true;
    progress_stage("trying a replay by name");
    g_autoptr(Run) run = launcher_run(&request);
    g_ptr_array_add(places, NULL);
    g_autofree char *only = g_strjoinv(",", (char **)places->pdata);
    return run && failure_happened(stress, run) ? replay_line_with(stress, only) : NULL;
}

void failure_add_described(struct stress *stress, struct run *run, struct result_finding finding)
{
    g_autoptr(GArray) listed = table_injections(run->table);
    g_autofree struct result_injection *injections = g_new0(struct result_injection, listed->len);
    g_autofree char *replay = replay_line(stress, listed);
    table_gather_counts(run->table);
    for (guint i = 0; i < listed->len; i++) {
        const struct listed_injection *item = injection_list_at(listed, i);
        injections[i] = (struct result_injection){item->site, item->hit, injection_action(item),
                                                  stress->mode == RUN_OOM ? replay : NULL};
        const struct table_site *site = site_table_find(run->table, &run->table->sites, item->site);
        if (site)
            table_names_add_site(stress->names, run->table, site, true);
    }

    finding.injections = injections;
    finding.injection_count = listed->len;
    finding.replay = replay;
    finding.test = find_test(stress->results, &finding);
    g_autofree char *source_replay =
        run->ending == RUN_HUNG ? NULL : try_source_replay(stress, listed);
    finding.source_replay = source_replay;
    results_add_finding(stress->results, &finding);
}

void failure_add_finding(struct stress *stress, struct run *run, const struct result_lost *lost)
{
    struct result_finding finding = {.lost = lost};
    describe_failure(stress, run, &finding);
    if (lost && lost->used.depth)
        finding.touched = (struct result_stack){0};
    g_autofree char *output = finding.output_changed
                                  ? run_output_difference(&run->output, &stress->usual->output)
                                  : run_output_ending(&run->output, &stress->usual->output);
    /* After a fault, the last lines are a runtime's own crash report. An abort's tell its cause. */
    bool stack_says_all = finding.stack.depth && finding.signal != SIGABRT;
    finding.output = *output && !stack_says_all ? output : NULL;
    add_sanitizers_report(stress, run, &finding);
    failure_add_described(stress, run, finding);
}
