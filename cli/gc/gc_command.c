/* stackshake gc: forces collections in one run of a command, and blames those that break it. */
#include "agent/shared/options.h"
#include "blame.h"
#include "cli/base/commands.h"
#include "cli/base/message.h"
#include "cli/report/text_report.h"
#include "cli/run/progress.h"
#include "cli/stress/failure.h"
#include "cli/stress/replay.h"
#include "cli/table/injection_list.h"
#include "cli/table/table_gaps.h"
#include "cli/table/table_reader.h"
#include "gc_tally.h"
#include "lost_object.h"
#include "minimise.h"
#include "rules.h"
#include "runtime/adapters/runtime_facts.h"

enum {
    /* How often the stress is run again after a failure that did not repeat. */
    MAX_ATTEMPTS = 3,
    /* One lost object can break the program at every later site. */
    MAX_CAUSES = 10,
};

enum hunt_result {
    HUNT_PASSED,
    HUNT_FOUND,
    HUNT_SUPPRESSED,
    HUNT_NOT_REPEATED,
    HUNT_ABANDONED,
};

struct gc {
    struct stress stress;
    gboolean keeps_going;
    GArray *excluded; /* ids of the sites that are filtered out, or that findings have named */
    GPtrArray *explained_types; /* as in rules_check */
    bool has_shown_output;
    struct gc_tally tally;
};

static bool has_site_in_scope(const GPtrArray *sites)
{
    for (guint i = 0; i < sites->len; i++)
        if (!((const struct table_site *)sites->pdata[i])->left_out)
            return true;
    return false;
}

static void explain_no_collector(const char *program)
{
    g_autoptr(GString) titles = g_string_new(NULL);
    for (const struct runtime_facts *const *facts = runtime_facts; *facts; facts++)
        if ((*facts)->title)
            g_string_append_printf(titles, "%s, ", (*facts)->title);
    message("%s uses no supported garbage collector (%sor <stackshake/stress.h>)", program,
            titles->str);
}

static bool check_something_to_stress(const struct stress *stress)
{
    struct site_table *table = stress->usual->table;
    g_autoptr(GPtrArray) sites = table_sites(table);
    g_autofree char *runtimes = table_runtimes(table);
    if (!has_site_in_scope(sites))
        run_output_show(&stress->usual->output);
    bool any_declined = table_explain_runtimes(table, stress->results);
    if (has_site_in_scope(sites))
        return true;

    if (sites->len && option_text(OPTION_MODULE))
        message("no allocation passed through a module that matches --module");
    else if (sites->len)
        message("no allocation of %s passed through an extension; --all stresses every stack, and "
                "--module those through a library or program",
                runtimes);
    else if (runtimes && !any_declined)
        message("found %s, but saw no allocation of it", runtimes);
    else if (!any_declined)
        explain_no_collector(stress->command[0]);
    message("nothing was tested");
    return false;
}

static void filter_sites(struct gc *gc)
{
    struct stress *stress = &gc->stress;
    struct site_table *table = stress->usual->table;
    g_autoptr(GPtrArray) sites = table_sites(table);
    for (guint i = 0; i < sites->len; i++) {
        const struct table_site *site = sites->pdata[i];
        if (site->left_out)
            continue;
        const struct result_site *named =
            table_names_add_site(stress->names, table, site, stress->filter.suppressions != NULL);
        if (site_filter_judge(&stress->filter, stress->results, named) != VERDICT_STRESS)
            g_array_append_val(gc->excluded, named->id);
    }
}

/* The first stressed run is the one whose output the user sees. */
static struct run *run_stressed(struct gc *gc)
{
    struct stress *stress = &gc->stress;
    struct run_request request = stress_request(stress, stress->only);
    request.orders.records_all = true;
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

static enum hunt_result report_finding(struct gc *gc, struct run *evidence, unsigned patience)
{
    struct stress *stress = &gc->stress;
    struct lost_object lost = {0};
    bool is_suppressed = !stress->only && failure_is_suppressed(stress, evidence);
    bool is_proven =
        !stress->only && !is_suppressed && lost_object_find(stress, evidence, patience, &lost);
    is_suppressed |=
        is_proven && site_filter_suppresses(&stress->filter, stress->results, lost.result.stack);
    guint known = stress->results->findings->len;
    if (is_suppressed)
        gc_tally_mark(&gc->tally, evidence, SITE_SUPPRESSED);
    else
        failure_add_finding(stress, evidence, is_proven ? &lost.result : NULL);
    bool is_new = print_findings_from(stress, known);
    if (is_proven && !is_new && !is_suppressed)
        message("that is the bug of an earlier finding");

    if (is_proven && (gc->keeps_going || is_suppressed))
        keep_alike(stress, &lost);
    if (lost.suspect_type)
        g_ptr_array_add(gc->explained_types, (char *)lost.suspect_type);
    if (!is_proven || !is_new)
        exclude_sites(gc, evidence);
    return is_suppressed ? HUNT_SUPPRESSED : HUNT_FOUND;
}

static enum hunt_result report_flaky(const struct stress *stress, const struct run *run)
{
    g_autofree char *ending = failure_ending(stress, run);
    message("in another run the command %s without any stress; it is flaky or cannot be run "
            "twice, so no collection can be blamed",
            ending);
    return HUNT_ABANDONED;
}

static enum hunt_result find_cause(struct gc *gc, const struct run *run, const GArray *injections,
                                   unsigned attempt)
{
    g_autofree char *ending = failure_ending(&gc->stress, run);
    message("the command %s under stress; looking for the cause", ending);
    struct blame blame = blame_injections(&gc->stress, injections, attempt);
    g_autoptr(Run) evidence = blame.evidence;
    switch (blame.verdict) {
    case BLAME_CONFIRMED:
        return report_finding(gc, evidence, attempt);
    case BLAME_FAILS_UNSTRESSED:
        return report_flaky(&gc->stress, evidence);
    case BLAME_NOT_REPEATED:
        message("that failure did not repeat with the same collections, so it is no finding");
        return HUNT_NOT_REPEATED;
    case BLAME_NEEDS_MANY:
        message("it fails only after more than %d collections, so they may just make it too slow "
                "for a time limit of its own; --hits 1 or --module makes fewer",
                MINIMISE_MAX_NEEDED);
        return HUNT_ABANDONED;
    default:
        return HUNT_ABANDONED;
    }
}

static enum hunt_result attempt_hunt(struct gc *gc, unsigned attempt)
{
    struct stress *stress = &gc->stress;
    g_autoptr(Run) run = run_stressed(gc);
    if (!run)
        return HUNT_ABANDONED;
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
    g_autoptr(GArray) injections = table_injections(run->table);
    if (injections->len == 0)
        return report_flaky(stress, run);
    return stress->only ? report_finding(gc, run, attempt)
                        : find_cause(gc, run, injections, attempt);
}

/* Stresses until a run passes or a cause is confirmed. */
static enum hunt_result hunt(struct gc *gc)
{
    for (unsigned attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
        enum hunt_result result = attempt_hunt(gc, attempt);
        if (result != HUNT_NOT_REPEATED)
            return result;
    }
    message(
        "the command failed under stress %d times, but never repeatably; timing may play a part",
        MAX_ATTEMPTS);
    return HUNT_ABANDONED;
}

static int hunt_all(struct gc *gc)
{
    enum hunt_result result;
    unsigned causes = 0;
    do {
        result = hunt(gc);
        bool wants_more = result == HUNT_SUPPRESSED ||
                          (result == HUNT_FOUND && gc->keeps_going && !gc->stress.only);
        if (!wants_more)
            break;
    } while (++causes < MAX_CAUSES);
    if (causes == MAX_CAUSES)
        message("stopping after %d causes of failure; several may share one bug", MAX_CAUSES);
    guint known = gc->stress.results->findings->len;
    if (!gc->stress.only && (known == 0 || gc->keeps_going))
        rules_check(&gc->stress, gc->explained_types);
    print_findings_from(&gc->stress, known);
    if (gc->stress.results->findings->len)
        return EXIT_FINDING;
    return result == HUNT_PASSED ? EXIT_CLEAN : EXIT_TROUBLE;
}

static int stress_and_summarise(struct gc *gc)
{
    struct stress *stress = &gc->stress;
    if (!stress_run_usual(stress) && !launcher_interruption())
        return EXIT_TROUBLE;
    int status = EXIT_TROUBLE;
    if (!launcher_interruption()) {
        if (!check_something_to_stress(stress))
            return EXIT_TROUBLE;
        if (!stress->only)
            filter_sites(gc);
        status = hunt_all(gc);
    }
    launcher_stop();
    if (launcher_interruption())
        message("interrupted");
    gc_tally_finish(&gc->tally);
    site_filter_explain(&stress->filter);
    return status == EXIT_CLEAN ? stress_clean_status(stress) : status;
}

int gc_command(int argc, char **argv)
{
    struct gc gc = {.stress.mode = RUN_GC};
    const GOptionEntry entries[] = {
        {"keep-going", 0, 0, G_OPTION_ARG_NONE, &gc.keeps_going,
         "After a finding, keep its lost object alive and look for more", NULL},
        {"compare-output", 0, 0, G_OPTION_ARG_NONE, &gc.stress.compares_output,
         "Treat changed standard output as a failure", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new("-- COMMAND...");
    g_option_context_set_summary(
        context,
        "Forces garbage collections at each distinct allocation stack, and names the ones\n"
        "that break the command. Exits 0 if none does, 1 on a finding, and 2 if nothing\n"
        "was tested.");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!stress_start(&gc.stress, context, argc, argv))
        return stress_finish(&gc.stress, EXIT_TROUBLE);
    if (replay_is_debugged(&gc.stress))
        return stress_finish(&gc.stress, replay_debug(&gc.stress));

    g_autoptr(GArray) excluded = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GPtrArray) explained_types = g_ptr_array_new();
    gc.excluded = excluded;
    gc.explained_types = explained_types;
    gc.tally.stress = &gc.stress;
    return stress_finish(&gc.stress, stress_and_summarise(&gc));
}
