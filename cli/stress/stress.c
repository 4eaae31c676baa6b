/* How `gc` and `oom` begin and end. */
#include "stress.h"

#include "cli/base/message.h"
#include "cli/base/output_file.h"
#include "cli/report/text_report.h"
#include "cli/run/agent_flags.h"
#include "cli/run/preload.h"
#include "cli/run/progress.h"
#include "cli/table/injection_list.h"
#include "cli/table/table_gaps.h"
#include "failing_tests.h"
#include "failure.h"
#include "places.h"
#include "replay.h"

#include <sys/resource.h>

/* Between two injections a run does at most the usual run's work, but the machine may be busier. */
static const double TIMEOUT_SECONDS = 3, TIMEOUT_FACTOR = 4;
/* A run that is ended too early may leave files in the way of the next, so the guess for a first
 * run is generous. */
static const double FIRST_TIMEOUT_SECONDS = 30;
static const double MAX_SECONDS = 1e9;

static const char *run_mode_name(enum run_mode mode)
{
    return mode == RUN_GC ? "gc" : "oom";
}

static bool parse_seconds(const char *flag, const char *text, double *seconds)
{
    if (!text)
        return true;
    char *end;
    *seconds = g_ascii_strtod(text, &end);
    if (*end == '\0' && *seconds > 0 && *seconds < MAX_SECONDS)
        return true;
    message("%s needs a number of seconds above 0, not '%s'", flag, text);
    return false;
}

static bool parse_only(struct stress *stress, char **lists)
{
    if (!lists && replay_is_debugged(stress)) {
        message("--gdb and --stop need --only: add them to a finding's replay command");
        return false;
    }
    stress->only = lists ? injection_list_new() : NULL;
    stress->places = g_ptr_array_new_with_free_func(g_free);
    for (; lists && *lists; lists++) {
        g_auto(GStrv) items = g_strsplit(**lists ? *lists : ",", ",", -1);
        for (char **item = items; *item; item++)
            if (place_is_meant(g_strstrip(*item)))
                g_ptr_array_add(stress->places, g_strdup(*item));
            else if (!injection_list_parse(stress->only, *item))
                return false;
    }
    if (stress->places->len && replay_is_debugged(stress)) {
        message("--gdb and --stop need site ids: replay without them first, which prints those");
        return false;
    }
    return true;
}

static bool parse(struct stress *stress, GOptionContext *context, int argc, char **argv)
{
    g_autofree char *timeout = NULL, *budget = NULL;
    g_auto(GStrv) only = NULL;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &stress->output, "Save the results as JSON",
         "FILE"},
        {"budget", 0, 0, G_OPTION_ARG_STRING, &budget, "Inject nothing after this long", "SECONDS"},
        {"timeout", 0, 0, G_OPTION_ARG_STRING, &timeout,
         "Call it a hang when a run goes this long without an injection", "SECONDS"},
        {"only", 0, 0, G_OPTION_ARG_STRING_ARRAY, &only,
         "Replay only these; an item may also be a FUNCTION or FILE:LINE", "SITE[:HIT],..."},
        {"gdb", 0, 0, G_OPTION_ARG_NONE, &stress->in_gdb, "Run the replay under gdb", NULL},
        {"stop", 0, 0, G_OPTION_ARG_NONE, &stress->stops,
         "Stop the replay just before each injection, for a debugger", NULL},
        {"verbose", 0, 0, G_OPTION_ARG_NONE, &stress->is_verbose, VERBOSE_HELP, NULL},
        G_OPTION_ENTRY_NULL,
    };
    agent_flags_add(context, stress->mode == RUN_GC ? FOR_GC : FOR_OOM);
    g_option_context_add_main_entries(context, entries, NULL);
    site_filter_add_flags(&stress->filter, context);
    stress->command = agent_flags_parse(context, argc, argv);
    return stress->command && parse_seconds("--timeout", timeout, &stress->timeout) &&
           parse_seconds("--budget", budget, &stress->budget) && parse_only(stress, only) &&
           output_file_check(stress->output) &&
           site_filter_open(&stress->filter, run_mode_name(stress->mode));
}

/* Crashes are what the runs are for, and a core dump of each would be slow. */
static void forbid_core_dumps(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_CORE, &limit) == 0)
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, limit.rlim_max});
}

bool stress_start(struct stress *stress, GOptionContext *context, int argc, char **argv)
{
    g_autofree char *own_preload = g_strdup(g_getenv("LD_PRELOAD"));
    if (!parse(stress, context, argc, argv) ||
        !(stress->program = preload_find_command(stress->command[0])) || !preload_export())
        return false;
    stress->results =
        results_of_new_run(run_mode_name(stress->mode), agent_flags_given(), stress->command);
    stress->ignored_tests = g_ptr_array_new();
    stress->focused_tests = g_ptr_array_new();
    stress->kept = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    stress->names = table_names_new(stress->results);
    if (stress->in_gdb)
        return replay_start_gdb(stress, own_preload);
    if (!stress->only)
        forbid_core_dumps();
    launcher_start(stress->program, stress->command);
    return true;
}

/* A check of the rules calls an extension's mark functions. If they are what fails, the stress will
 * tell, so the command gets another chance without. */
static struct run *run_without_stress(struct stress *stress)
{
    bool checks = stress->mode == RUN_GC && !stress->only;
    struct run_request request = {
        .orders = {.mode = stress->mode,
                   .records_all = true,
                   .records_left_out = true,
                   .checks = checks ? CHECK_SUSPICIONS : CHECK_NOTHING},
        .timeout = stress->timeout,
    };
    struct run *run = launcher_run(&request);
    if (!run || run->ending == RUN_INTERRUPTED || run_has_passed(run) || !run->table->has_checked ||
        (stress->ignores_failing && !run->table->crash_signal))
        return run;
    run_free(run);
    request.orders.checks = CHECK_NOTHING;
    run = launcher_run(&request);
    if (run && run_has_passed(run)) {
        const char *gap =
            "the runtime's rules were not checked, as the command failed while they were";
        message("%s", gap);
        results_add_unseen(stress->results, gap);
    }
    return run;
}

static void explain_earlier_run(const struct stress *stress, const struct run *run)
{
    g_autofree char *ending = failure_ending(stress, run);
    message(
        "the run before, under stress, %s, and may have left something in the way of this one%s",
        ending, run->ending == RUN_HUNG ? "; --timeout gives it longer" : "");
}

bool stress_run_usual(struct stress *stress, const struct run *shown)
{
    progress_stage("running the command without stress");
    struct run *run = run_without_stress(stress);
    stress->usual = run;
    if (!run || run->ending == RUN_INTERRUPTED)
        return false;
    if (!run_has_passed(run) && !(stress->ignores_failing && failing_tests_learn(stress, run))) {
        g_autofree char *ending = failure_ending(stress, run);
        bool is_alike = shown && shown->ending == run->ending && shown->status == run->status;
        if (!is_alike)
            run_output_show(&run->output);
        if (shown && !is_alike)
            explain_earlier_run(stress, shown);
        failing_tests_learn(stress, run);
        stress_give_up(stress, "the command %s without any stress, so nothing was tested", ending);
        return false;
    }
    stress_start_budget(stress);
    if (stress->places->len)
        places_choose_sites(stress, stress->places, stress->only);
    return stress_take_as_usual(stress, run);
}

bool stress_take_as_usual(struct stress *stress, struct run *run)
{
    stress->usual = run;
    return table_explain_gaps(run->table, stress->command[0], stress->results);
}

void stress_start_budget(struct stress *stress)
{
    if (stress->budget > 0 && !stress->deadline)
        stress->deadline = g_get_monotonic_time() + (int64_t)(stress->budget * G_USEC_PER_SEC);
}

int stress_give_up(const struct stress *stress, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!stress->results->verdict.reason)
        stress->results->verdict.reason = results_intern(stress->results, reason);
    return trouble("%s", reason);
}

static double timeout_of(const struct stress *stress)
{
    if (stress->timeout > 0)
        return stress->timeout;
    if (!stress->usual)
        return FIRST_TIMEOUT_SECONDS;
    return TIMEOUT_SECONDS +
           TIMEOUT_FACTOR * stress->usual->seconds * (stress->kept->len ? TRACKING_SLOWDOWN : 1);
}

struct run_request stress_request(const struct stress *stress, const GArray *chosen)
{
    bool is_guess = !stress->usual && stress->timeout <= 0;
    return (struct run_request){
        .orders = {.mode = stress->mode,
                   .injections = INJECT_CHOSEN,
                   .tracking = stress->kept->len ? TRACK_ROLES : TRACK_NOTHING},
        .chosen = chosen,
        .kept = stress->kept,
        .test = stress->selected_test,
        .timeout = timeout_of(stress),
        .timeout_growth = is_guess ? TIMEOUT_FACTOR : 0,
        .deadlock_timeout = is_guess ? TIMEOUT_SECONDS : 0,
    };
}

int stress_clean_status(const struct stress *stress)
{
    if (stress->results->injections || launcher_interruption() ||
        site_filter_left_nothing(&stress->filter))
        return EXIT_CLEAN;
    if (stress->only)
        return replay_not_reached(stress);
    return stress_give_up(stress, "%s, so nothing was tested",
                          stress->mode == RUN_GC ? "no collection took place"
                                                 : "no allocation was failed");
}

int stress_finish(struct stress *stress, int status)
{
    if (stress->results) {
        bool is_cut_short = launcher_interruption() && status != EXIT_FINDING;
        results_conclude(stress->results,
                         is_cut_short ? EXIT_SIGNALLED + launcher_interruption() : status);
        bool has_run = stress->usual && stress->usual->table->process_count;
        if (stress->output && has_run && !results_save(stress->results, stress->output))
            status = EXIT_TROUBLE;
        if (has_run && !site_filter_record(&stress->filter, stress->results))
            status = EXIT_TROUBLE;
        g_array_unref(stress->kept);
        g_ptr_array_unref(stress->ignored_tests);
        g_ptr_array_unref(stress->focused_tests);
        table_names_free(stress->names);
        results_free(stress->results);
    }
    if (launcher_interruption() && status != EXIT_FINDING)
        status = EXIT_SIGNALLED + launcher_interruption();
    if (stress->places)
        g_ptr_array_unref(stress->places);
    site_filter_close(&stress->filter);
    run_free(stress->usual);
    if (stress->only)
        g_array_unref(stress->only);
    g_free(stress->program);
    g_free(stress->output);
    return status;
}
