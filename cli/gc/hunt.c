/* Stresses the command, and decides what each failure is and how to go on after it. */
#include "hunt.h"

#include "blame_in_test.h"
#include "cli/base/message.h"
#include "cli/report/text_report.h"
#include "cli/run/progress.h"
#include "cli/stress/failing_tests.h"
#include "cli/stress/failure.h"
#include "cli/table/injection_list.h"
#include "cli/table/table_reader.h"
#include "lost_object.h"
#include "minimise.h"
#include "rules.h"
#include "sensitive.h"

enum {
    /* How often the stress is run again after a failure that did not repeat. */
    MAX_ATTEMPTS = 3,
    /* One lost object can break the program at every later site. */
    MAX_CAUSES = 10,
    FLAKY_TEST_RUNS = 6, /* show one that fails every other time, but for once in 64 */
    MAX_EXCUSES = 30,    /* a sensitive test may take one for each of its lines */
};

enum hunt_result {
    HUNT_PASSED,
    HUNT_FOUND,
    HUNT_SUPPRESSED,
    HUNT_EXCUSED, /* by a test that is sensitive or flaky, and is now left out */
    HUNT_NOT_REPEATED,
    HUNT_ABANDONED,
};

/* The first stressed run is the one whose output the user sees. Whichever run comes before all
 * others checks the rules. */
static struct run *run_stressed(struct gc *gc)
{
    struct stress *stress = &gc->stress;
    struct run_request request = stress_request(stress, stress->only);
    request.orders.records_all = true;
    request.orders.records_left_out = !stress->usual;
    request.orders.checks = stress->usual ? CHECK_NOTHING : CHECK_SUSPICIONS;
    request.dumps_hang = stress->only != NULL;
    if (!stress->only) {
        request.orders.injections = INJECT_IN_SCOPE;
        request.orders.deadline = stress->deadline;
        request.orders.shard = (uint32_t)stress->filter.shard;
        request.orders.shard_count = (uint32_t)stress->filter.shard_count;
        request.excluded = gc->excluded;
    }
    request.streams = gc->has_shown_output ? STREAMS_QUIET : STREAMS_SHOWN;
    gc->has_shown_output = true;
    progress_stage("forcing collections");
    return launcher_run(&request);
}

/* Most commands pass, and then a run without stress would tell nothing more. These options need it
 * beforehand, for its output or for the stacks of its sites. */
static bool needs_usual_run_first(const struct stress *stress)
{
    return stress->only || stress->compares_output || stress->filter.seen ||
           stress->filter.suppressions;
}

/* It may have been ended by a limit that was only a guess, or broken by the checks of the rules. */
static bool is_void(const struct stress *stress, const struct run *first)
{
    bool was_too_slow =
        first->ending == RUN_HUNG && stress_request(stress, NULL).timeout > first->seconds_waited;
    if (was_too_slow)
        message("the command may need more time than it was given, so it is stressed again");
    return was_too_slow || (first->table->has_checked && !stress->usual->request.orders.checks);
}

bool hunt_begin(struct gc *gc)
{
    struct stress *stress = &gc->stress;
    if (needs_usual_run_first(stress))
        return stress_run_usual(stress, NULL);
    stress_start_budget(stress);
    g_autoptr(Run) first = run_stressed(gc);
    if (!first)
        return false;
    if (first->ending == RUN_INTERRUPTED || (run_has_passed(first) && !first->table->has_touch)) {
        gc->first_run = g_steal_pointer(&first);
        return stress_take_as_usual(stress, gc->first_run);
    }
    if (!stress_run_usual(stress, first))
        return false;
    if (!is_void(stress, first)) {
        gc->first_run = g_steal_pointer(&first);
        return true;
    }
    gc->has_shown_output = false;
    stress->deadline = 0;
    stress_start_budget(stress);
    return true;
}

/* The other stacks through the same call in an extension would show the same bug again. */
static void exclude_sites(struct gc *gc, const struct run *run)
{
    struct site_table *usual = gc->stress.usual->table;
    g_autoptr(GPtrArray) sites = table_sites(usual);
    g_autoptr(GArray) blamed = table_injections(run->table);
    for (guint i = 0; i < blamed->len; i++) {
        uint64_t id = injection_list_at(blamed, i)->site;
        g_array_append_val(gc->excluded, id);
        const struct table_site *culprit = site_table_find(usual, &usual->sites, id);
        for (guint j = 0; culprit && culprit->extension_frame && j < sites->len; j++) {
            const struct table_site *site = sites->pdata[j];
            if (site->extension_frame == culprit->extension_frame)
                g_array_append_val(gc->excluded, site->key);
        }
    }
}

/* Other stacks that end in the same lines of the user's code would lose their objects too. */
static void keep_alike(struct stress *stress, const struct lost_object *lost)
{
    g_array_append_val(stress->kept, lost->site);
    g_autoptr(GPtrArray) sites = table_sites(stress->usual->table);
    for (guint i = 0; i < sites->len; i++) {
        const struct table_site *site = sites->pdata[i];
        if (!site->left_out &&
            results_same_origin(
                stress->results, lost->result.stack,
                table_names_stack(stress->names, stress->usual->table, site->stack)))
            g_array_append_val(stress->kept, site->key);
    }
}

/* Returns whether there were any. */
static bool print_findings_from(const struct stress *stress, guint first)
{
    struct text_report text = text_report_on(stderr, stress->results, stress->is_verbose);
    for (guint i = first; i < stress->results->findings->len; i++) {
        text_report_finding(&text, i);
        fputc('\n', stderr);
    }
    return first < stress->results->findings->len;
}

/* `lost` is null unless it is proven. */
static enum hunt_result report_finding(struct gc *gc, struct run *evidence,
                                       struct lost_object *lost)
{
    struct stress *stress = &gc->stress;
    bool is_suppressed = !stress->only && failure_is_suppressed(stress, evidence);
    is_suppressed |=
        lost && site_filter_suppresses(&stress->filter, stress->results, lost->result.stack);
    /* Keeping garbage alive also cures a test that weighs it. */
    bool is_beyond_doubt = lost && (lost->result.holder || lost->suspect_type);
    if (!stress->only && !is_suppressed && !is_beyond_doubt &&
        sensitivity_explains(stress, evidence, gc->excluded))
        return HUNT_EXCUSED;
    guint known = stress->results->findings->len;
    if (is_suppressed)
        gc_tally_mark(&gc->tally, evidence, SITE_SUPPRESSED);
    else
        failure_add_finding(stress, evidence, lost ? &lost->result : NULL);
    bool is_new = print_findings_from(stress, known);
    if (lost && !is_new && !is_suppressed)
        message("that is the bug of an earlier finding");

    if (lost && (gc->keeps_going || is_suppressed))
        keep_alike(stress, lost);
    if (lost && lost->suspect_type)
        g_ptr_array_add(gc->explained_types, (char *)lost->suspect_type);
    if (!lost || !is_new)
        exclude_sites(gc, evidence);
    return is_suppressed ? HUNT_SUPPRESSED : HUNT_FOUND;
}

static enum hunt_result report_flaky(struct stress *stress, const struct run *run)
{
    if (failing_tests_learn(stress, run))
        return HUNT_EXCUSED;
    g_autofree char *ending = failure_ending(stress, run);
    stress_give_up(stress,
                   "in another run the command %s without any stress; it is flaky or cannot be run "
                   "twice, so no collection can be blamed",
                   ending);
    return HUNT_ABANDONED;
}

/* Returns whether a test has failed without stress, and is now left out. */
static bool find_flaky_test(struct stress *stress)
{
    for (unsigned i = 0;
         stress->focused_tests->len && i < FLAKY_TEST_RUNS && !launcher_interruption(); i++) {
        progress_stage("looking for a flaky test");
        struct run_request request = stress_request(stress, NULL);
        g_autoptr(Run) run = launcher_run(&request);
        if (run && failure_happened(stress, run) && failing_tests_learn(stress, run))
            return true;
    }
    return false;
}

static enum hunt_result find_cause(struct gc *gc, const struct run *run, const GArray *injections,
                                   unsigned attempt)
{
    g_autofree char *ending = failure_ending(&gc->stress, run);
    message("the command %s under stress; looking for the cause", ending);
    struct blame blame = attempt == 1 ? blame_in_test(&gc->stress, run) : (struct blame){0};
    /* A flaky test would lead the search through many runs of the whole command. */
    if (!blame.evidence && stress_is_slow(&gc->stress) && find_flaky_test(&gc->stress))
        return HUNT_EXCUSED;
    if (!blame.evidence)
        blame = blame_injections(&gc->stress, injections, attempt);
    struct lost_object lost = {0};
    bool is_proven = blame_has_cause(blame) &&
                     !failure_is_suppressed(&gc->stress, blame.evidence) &&
                     lost_object_find(&gc->stress, blame.evidence, attempt, &lost);
    if (blame.verdict == BLAME_LIKELY && !is_proven)
        blame = blame_confirm(&gc->stress, blame);
    g_autoptr(Run) evidence = blame.evidence;
    switch (blame.verdict) {
    case BLAME_CONFIRMED:
    case BLAME_LIKELY:
        return report_finding(gc, evidence, is_proven ? &lost : NULL);
    case BLAME_FAILS_UNSTRESSED:
        return report_flaky(&gc->stress, evidence);
    case BLAME_NOT_REPEATED:
        if (find_flaky_test(&gc->stress))
            return HUNT_EXCUSED;
        message("that failure did not repeat with the same collections, so it is no finding");
        gc->tally.inconclusive++;
        return HUNT_NOT_REPEATED;
    case BLAME_NEEDS_MANY:
        if (find_flaky_test(&gc->stress))
            return HUNT_EXCUSED;
        stress_give_up(
            &gc->stress,
            "it fails only after more than %d collections, so they may just make it too slow "
            "for a time limit of its own; --hits 1 or --module makes fewer",
            MINIMISE_MAX_NEEDED);
        return HUNT_ABANDONED;
    default:
        return HUNT_ABANDONED;
    }
}

static bool check_rules(struct gc *gc, const struct run *witness)
{
    guint known = gc->stress.results->findings->len;
    if (!gc->has_checked_rules)
        rules_check(&gc->stress, gc->explained_types, witness);
    gc->has_checked_rules = true;
    return print_findings_from(&gc->stress, known);
}

/* A breach needs no search, and is the likely cause of the failure too. */
static bool is_settled_by_rules(struct gc *gc, const struct run *run)
{
    if (gc->keeps_going || !stress_is_slow(&gc->stress) || !gc->stress.usual->table->last_breach ||
        !check_rules(gc, run))
        return false;
    g_autofree char *ending = failure_ending(&gc->stress, run);
    message("the command also %s under stress; --keep-going looks for that cause too", ending);
    return true;
}

static enum hunt_result judge(struct gc *gc, struct run *run, unsigned attempt)
{
    struct stress *stress = &gc->stress;
    failing_tests_focus(stress, NULL);
    gc_tally_add(&gc->tally, run);
    if (run->ending == RUN_INTERRUPTED)
        return HUNT_ABANDONED;
    /* Where the program itself fails, that is what has to be explained. */
    stress->counts_touches = !failure_is_visible(stress, run);
    if (!failure_happened(stress, run)) {
        if (!stress->only)
            gc_tally_mark(&gc->tally, run, SITE_PASSED);
        return HUNT_PASSED;
    }
    failing_tests_focus(stress, run);
    g_autoptr(GArray) injections = table_injections(run->table);
    if (injections->len == 0)
        return report_flaky(stress, run);
    if (is_settled_by_rules(gc, run))
        return HUNT_FOUND;
    return stress->only ? report_finding(gc, run, NULL) : find_cause(gc, run, injections, attempt);
}

/* Stresses until a run passes or a cause is confirmed. */
static enum hunt_result hunt(struct gc *gc)
{
    for (unsigned attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
        struct run *run = g_steal_pointer(&gc->first_run) ?: run_stressed(gc);
        enum hunt_result result = run ? judge(gc, run, attempt) : HUNT_ABANDONED;
        if (run != gc->stress.usual)
            run_free(run);
        gc->stress.selected_test = NULL;
        if (result != HUNT_NOT_REPEATED)
            return result;
    }
    stress_give_up(
        &gc->stress,
        "the command failed under stress %d times, but never repeatably; timing may play a part",
        MAX_ATTEMPTS);
    return HUNT_ABANDONED;
}

static bool wants_more(const struct gc *gc, enum hunt_result result)
{
    return result == HUNT_SUPPRESSED || result == HUNT_EXCUSED ||
           (result == HUNT_FOUND && gc->keeps_going && !gc->stress.only);
}

int hunt_all(struct gc *gc)
{
    enum hunt_result result;
    unsigned causes = 0, excuses = 0;
    do {
        result = hunt(gc);
        excuses += result == HUNT_EXCUSED;
        causes += result != HUNT_EXCUSED && wants_more(gc, result);
    } while (wants_more(gc, result) && causes < MAX_CAUSES && excuses < MAX_EXCUSES);
    if (causes == MAX_CAUSES)
        stress_give_up(&gc->stress,
                       "stopping after %d causes of failure; several may share one bug",
                       MAX_CAUSES);
    if (excuses == MAX_EXCUSES)
        stress_give_up(&gc->stress, "stopping after %d failures of sensitive or flaky tests",
                       MAX_EXCUSES);
    if (!gc->stress.only && (gc->stress.results->findings->len == 0 || gc->keeps_going))
        check_rules(gc, NULL);
    if (gc->stress.results->findings->len)
        return EXIT_FINDING;
    return result == HUNT_PASSED ? EXIT_CLEAN : EXIT_TROUBLE;
}
