/* stackshake oom: fails each allocation site in a run of its own, and reports what breaks. */
#include "cli/base/commands.h"
#include "cli/base/message.h"
#include "cli/report/text_report.h"
#include "cli/report/wording.h"
#include "cli/run/progress.h"
#include "cli/stress/failure.h"
#include "cli/stress/replay.h"
#include "cli/table/injection_list.h"
#include "cli/table/table_reader.h"
#include "oom_ending.h"
#include "oom_trials.h"

#include <string.h>

/* Each run takes four descriptors, and 1,024 is the usual limit. */
enum {
    MAX_JOBS = 200
};

struct oom {
    struct stress stress;
    int jobs;
    GArray *targets; /* of struct listed_injection */
    guint out_of_scope;
    struct oom_leftovers leftovers;
    struct oom_leaks *leaks; /* null unless they count */
    bool output_varies;      /* also without stress */
};

static gint compare_sites(gconstpointer left, gconstpointer right)
{
    const struct listed_injection *a = left, *b = right;
    return (a->site > b->site) - (a->site < b->site);
}

static void choose_targets(struct oom *oom)
{
    struct stress *stress = &oom->stress;
    struct site_table *table = stress->usual->table;
    g_autoptr(GPtrArray) sites = table_sites(table);
    for (guint i = 0; i < sites->len; i++) {
        const struct table_site *site = sites->pdata[i];
        struct result_site *named = table_names_add_site(
            stress->names, table, site, stress->output || stress->filter.suppressions);
        stress->results->allocations += site->hits;
        oom->out_of_scope += site->left_out != 0;
        struct listed_injection target = {.site = site->key};
        if (!stress->only && !site->left_out &&
            site_filter_admits(&stress->filter, stress->results, named))
            g_array_append_val(oom->targets, target);
    }
    g_array_sort(oom->targets, compare_sites);
    for (guint i = 0; stress->only && i < stress->only->len; i++)
        if (results_find_site(stress->results, injection_list_at(stress->only, i)->site))
            g_array_append_vals(oom->targets, injection_list_at(stress->only, i), 1);
}

/* An error exit counts as correct handling, so a command that cannot be run again, or beside
 * itself, would pass everywhere. Runs `count` copies without injections, and says why and returns
 * false unless all pass. */
static bool check_repeatable(struct oom *oom, int count, enum run_streams streams,
                             const char *cause)
{
    struct stress *stress = &oom->stress;
    progress_stage("running the command without stress");
    bool passed = true;
    for (int i = 0; i < count && passed; i++) {
        struct run_request request = stress_request(stress, NULL);
        request.timeout *= count;
        request.streams = i == 0 ? streams : STREAMS_QUIET;
        passed = launcher_launch(&request);
    }
    for (struct run *run; (run = launcher_wait()); run_free(run)) {
        progress_clear();
        oom->output_varies |= oom_ending_has_other_output(stress, run);
        if (passed && oom_ending_judge(stress, run) > SITE_PASSED) {
            g_autofree char *ending = failure_ending(stress, run);
            stress_give_up(stress, "in another run the command %s without any stress: %s", ending,
                           cause);
            passed = false;
        }
    }
    return passed;
}

static void doubt_error_exits(struct results *results)
{
    for (guint i = 0; i < results->sites->len; i++) {
        struct result_site *site = results_site(results, i);
        if (site->outcome == SITE_ERROR_EXIT || site->outcome == SITE_ABORTED)
            site->outcome = SITE_UNSTEADY;
    }
}

static bool try_targets(struct oom *oom, int jobs)
{
    if (oom->stress.seeks_leaks && !(oom->leaks = oom_leaks_new(&oom->stress)))
        return false;
    return oom_trials_run(&oom->stress, oom->targets, (unsigned)jobs, oom->leaks, &oom->leftovers);
}

static bool run_trials(struct oom *oom)
{
    struct stress *stress = &oom->stress;
    if (stress->only)
        return try_targets(oom, 1);
    if (oom->targets->len == 0) {
        run_output_show(&stress->usual->output);
        return true;
    }
    if (!check_repeatable(oom, oom->jobs, STREAMS_SHOWN,
                          oom->jobs > 1 ? "it cannot be run twice, or not beside itself (-j)"
                                        : "it is flaky, or cannot be run twice") ||
        !try_targets(oom, oom->jobs))
        return false;
    if (launcher_interruption() ||
        check_repeatable(oom, 1, STREAMS_QUIET,
                         "a failed run may have left files behind, so error exits prove nothing"))
        return true;
    doubt_error_exits(stress->results);
    return false;
}

static void explain_left_out(guint count, const char *reason)
{
    g_autofree char *sites = wording_count(count, "site");
    if (count > 0)
        message("left out: %s %s", sites, reason);
}

static void explain_output(const struct oom *oom)
{
    const struct results *results = oom->stress.results;
    bool has_changed = false;
    for (guint i = 0; i < results->sites->len; i++)
        has_changed |= results_site(results, i)->output_changed;
    if (oom->output_varies && !oom->stress.compares_output)
        message("output was not compared, as it differs from run to run without any stress");
    else if (has_changed)
        message("--compare-output makes findings of the runs that exit 0 with changed output");
}

static void explain_search(const struct oom *oom)
{
    g_autofree char *runs = wording_count(oom->leftovers.unsearched, "run");
    g_autofree char *gap =
        g_strdup_printf("not searched for leaks: %s of %u, in which main did not return", runs,
                        oom->leftovers.searched + oom->leftovers.unsearched);
    if (oom->leftovers.unsearched > 0) {
        message("%s", gap);
        results_add_unseen(oom->stress.results, gap);
    }
}

static void summarise(const struct oom *oom)
{
    const struct results *results = oom->stress.results;
    struct text_report text = text_report_on(stderr, results, oom->stress.is_verbose);
    for (guint i = 0; oom->output_varies && i < results->sites->len; i++)
        results_site(results, i)->output_changed = false;
    bool has_aborts = text_report_aborts(&text);
    text_report_findings(&text);
    if (has_aborts || results->findings->len > 0)
        fputc('\n', stderr);
    if (launcher_interruption())
        message("interrupted");

    g_autofree char *totals = wording_totals(results);
    g_autofree char *outcomes = wording_outcomes(results);
    message("%s", totals);
    if (outcomes)
        message("stressed sites: %s", outcomes);
    explain_output(oom);
    explain_search(oom);
    if (oom->stress.only)
        return;
    if (oom->leftovers.past_budget && !results->verdict.reason)
        oom->stress.results->verdict.reason = VERDICT_PAST_BUDGET;
    explain_left_out(oom->out_of_scope, "outside --module");
    explain_left_out(oom->leftovers.past_budget, "past the budget");
    explain_left_out(oom->leftovers.not_reached, "that a second run did not reach");
    site_filter_explain(&oom->stress.filter);
}

static int stress_and_summarise(struct oom *oom)
{
    struct stress *stress = &oom->stress;
    if (!stress_run_usual(stress, NULL))
        return EXIT_TROUBLE;
    /* A replay is shown whatever is suppressed, and proves too little to count as a pass. */
    if (stress->only)
        site_filter_close(&stress->filter);
    choose_targets(oom);
    bool is_sound = run_trials(oom);
    launcher_stop();
    oom_leaks_free(oom->leaks);
    summarise(oom);

    if (stress->results->findings->len > 0)
        return EXIT_FINDING;
    return is_sound ? stress_clean_status(stress) : EXIT_TROUBLE;
}

/* GOption takes "-j 4" but not the customary "-j4". The command's own words are left alone. */
static void spell_out_jobs(char **argv)
{
    bool has_separator = g_strv_contains((const char *const *)argv, "--");
    for (char **word = argv + 1; *word && strcmp(*word, "--") != 0; word++) {
        bool is_value = has_separator && word[-1][0] == '-' && !strchr(word[-1], '=');
        if (**word != '-' && !is_value)
            return;
        if (g_str_has_prefix(*word, "-j") && g_ascii_isdigit((*word)[2])) {
            g_autofree char *flag = g_strconcat("--jobs=", *word + 2, NULL);
            *word = (char *)g_intern_string(flag);
        }
    }
}

/* Every sanitizer that finds leaks reads this variable last. */
static void add_sanitizer_options(const char *options)
{
    const char *old = g_getenv("LSAN_OPTIONS");
    g_autofree char *all = old && *old ? g_strconcat(old, ":", options, NULL) : g_strdup(options);
    g_setenv("LSAN_OPTIONS", all, TRUE);
}

static gboolean seek_leaks(const char *flag, const char *value, void *stress, GError **error)
{
    (void)flag, (void)value, (void)error;
    add_sanitizer_options("detect_leaks=1:report_objects=1");
    return ((struct stress *)stress)->seeks_leaks = TRUE;
}

int oom_command(int argc, char **argv)
{
    g_autoptr(GArray) targets = injection_list_new();
    struct oom oom = {.stress.mode = RUN_OOM, .jobs = 1, .targets = targets};
    const GOptionEntry entries[] = {
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &oom.jobs, "Run N copies of the command at once", "N"},
        {"compare-output", 0, 0, G_OPTION_ARG_NONE, &oom.stress.compares_output,
         "Report a run that exits 0 with changed standard output", NULL},
        {"leaks", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, seek_leaks,
         "Report blocks that a failed allocation leaves unreachable when main returns", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new("-- COMMAND...");
    g_option_context_set_summary(
        context, "Runs the command once for each distinct allocation stack, and fails that\n"
                 "allocation. Exits 0 if the command always copes, 1 on a finding such as a\n"
                 "crash, a hang or a sanitizer's report, and 2 if nothing was tested.");
    g_option_context_set_main_group(context,
                                    g_option_group_new(NULL, NULL, NULL, &oom.stress, NULL));
    g_option_context_add_main_entries(context, entries, NULL);
    spell_out_jobs(argv);
    /* LeakSanitizer's own check would change the exit status. The agent asks for one instead. */
    add_sanitizer_options("leak_check_at_exit=0");
    if (!stress_start(&oom.stress, context, argc, argv))
        return stress_finish(&oom.stress, EXIT_TROUBLE);
    if (oom.jobs < 1 || oom.jobs > MAX_JOBS)
        return stress_finish(&oom.stress, trouble("-j takes a number from 1 to %d", MAX_JOBS));
    if (replay_is_debugged(&oom.stress))
        return stress_finish(&oom.stress, replay_debug(&oom.stress));
    return stress_finish(&oom.stress, stress_and_summarise(&oom));
}
