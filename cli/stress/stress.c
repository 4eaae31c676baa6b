/* What `gc` and `oom` have in common. */
#include "stress.h"

#include "agent_flags.h"
#include "injection_list.h"
#include "message.h"
#include "preload.h"
#include "progress.h"
#include "shell_line.h"
#include "table_reader.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Between two injections a run does at most the usual run's work, but perhaps on a busier machine.
 */
static const double TIMEOUT_SECONDS = 3, TIMEOUT_FACTOR = 4;
static const double MAX_SECONDS = 1e9;

enum {
    SIGNAL_STATUS = 128
};

static const char *mode_name(const struct stress *stress)
{
    return stress->mode == RUN_GC ? "gc" : "oom";
}

bool stress_check_output(const char *path)
{
    if (!path)
        return true;
    g_autofree char *folder = g_path_get_dirname(path);
    if (strcmp(path, "-") == 0)
        message("-o needs a file, because standard output belongs to the command");
    else if (g_file_test(path, G_FILE_TEST_IS_DIR))
        message("cannot write %s: %s", path, strerror(EISDIR));
    else if (!*path || (access(path, W_OK) != 0 && access(folder, W_OK) != 0))
        message("cannot write %s: %s", path, strerror(*path ? errno : ENOENT));
    else
        return true;
    return false;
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
    if (!lists && stress_is_debugging(stress)) {
        message("--gdb and --stop need --only: add them to a finding's replay command");
        return false;
    }
    stress->only = lists ? injection_list_new() : NULL;
    for (; lists && *lists; lists++)
        if (!injection_list_parse(stress->only, *lists))
            return false;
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
        {"only", 0, 0, G_OPTION_ARG_STRING_ARRAY, &only, "Replay: make only these injections",
         "SITE[:HIT],..."},
        {"gdb", 0, 0, G_OPTION_ARG_NONE, &stress->in_gdb, "Run the replay under gdb", NULL},
        {"stop", 0, 0, G_OPTION_ARG_NONE, &stress->stops,
         "Stop the replay just before each injection, for a debugger", NULL},
        G_OPTION_ENTRY_NULL,
    };
    agent_flags_add(context, stress->mode == RUN_GC ? FOR_GC : FOR_OOM);
    g_option_context_add_main_entries(context, entries, NULL);
    site_filter_add_flags(&stress->filter, context);
    stress->command = agent_flags_parse(context, argc, argv);
    return stress->command && parse_seconds("--timeout", timeout, &stress->timeout) &&
           parse_seconds("--budget", budget, &stress->budget) && parse_only(stress, only) &&
           stress_check_output(stress->output) &&
           site_filter_open(&stress->filter, mode_name(stress));
}

/* gdb itself must run without the agent, and cannot load a script, so it starts with env. */
static bool start_in_gdb(struct stress *stress, const char *own_preload)
{
    static char *gdb, **words;
    if (!(gdb = g_find_program_in_path("gdb"))) {
        message("--gdb needs gdb, which is not installed");
        return false;
    }
    g_autofree char *preload = g_strconcat("LD_PRELOAD=", g_getenv("LD_PRELOAD"), NULL);
    g_setenv("LD_PRELOAD", own_preload ? own_preload : "", TRUE);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "gdb", "-q", "-ex", "handle SIGPWR SIGXCPU nostop noprint",
                            "-ex", "run", "--args", "/usr/bin/env", preload, NULL);
    g_strv_builder_addv(builder, (const char **)stress->command);
    words = g_strv_builder_end(builder);
    launcher_start(gdb, words);
    return true;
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
    stress->results = results_new(mode_name(stress), stress->command);
    stress->names = table_names_new(stress->results);
    if (stress->in_gdb)
        return start_in_gdb(stress, own_preload);
    if (!stress->only)
        forbid_core_dumps();
    launcher_start(stress->program, stress->command);
    return true;
}

bool stress_is_debugging(const struct stress *stress)
{
    return stress->stops || stress->in_gdb;
}

int stress_debug(struct stress *stress)
{
    struct run_request request = stress_request(stress, stress->only);
    request.orders.stops_at_injection = stress->stops;
    request.streams = STREAMS_INHERITED;
    request.timeout = 0;
    g_autoptr(Run) run = launcher_run(&request);
    if (!run)
        return EXIT_TROUBLE;
    if (!run->table->injection_count)
        return trouble("the command did not reach the injections in --only");
    return run->ending == RUN_EXITED && run->status == 0 ? EXIT_CLEAN : EXIT_FINDING;
}

bool stress_run_usual(struct stress *stress)
{
    progress_stage("running the command without stress");
    struct run *run = launcher_run(&(struct run_request){
        .orders = {.mode = stress->mode, .records_all = true},
        .timeout = stress->timeout,
    });
    stress->usual = run;
    if (!run || run->ending == RUN_INTERRUPTED)
        return false;
    if (run->ending != RUN_EXITED || run->status != 0) {
        g_autofree char *ending = stress_describe_ending(stress, run);
        run_output_show(&run->output);
        message("the command %s without any stress, so nothing was tested", ending);
        return false;
    }
    if (stress->budget > 0)
        stress->deadline = g_get_monotonic_time() + (int64_t)(stress->budget * G_USEC_PER_SEC);
    return table_explain_gaps(run->table, stress->command[0]);
}

struct run_request stress_request(const struct stress *stress, const GArray *chosen)
{
    double usual_seconds = stress->usual ? stress->usual->seconds : 0;
    return (struct run_request){
        .orders = {.mode = stress->mode, .injections = INJECT_CHOSEN},
        .chosen = chosen,
        .timeout = stress->timeout > 0 ? stress->timeout
                                       : TIMEOUT_SECONDS + TIMEOUT_FACTOR * usual_seconds,
    };
}

bool stress_has_failed(const struct stress *stress, const struct run *run)
{
    if (run->ending != RUN_EXITED)
        return run->ending != RUN_INTERRUPTED;
    return run->status != 0 || (stress->compares_output &&
                                !run_output_same_stdout(&run->output, &stress->usual->output));
}

char *stress_describe_ending(const struct stress *stress, const struct run *run)
{
    if (run->ending == RUN_HUNG)
        return g_strdup_printf("timed out after %.3g s", run->request.timeout);
    if (run->ending == RUN_KILLED && sigabbrev_np(run->status))
        return g_strdup_printf("was killed by SIG%s", sigabbrev_np(run->status));
    if (run->ending == RUN_KILLED)
        return g_strdup_printf("was killed by signal %d", run->status);
    if (run->status == 0 && stress->compares_output)
        return g_strdup("printed something else");
    return g_strdup_printf("exited with status %d", run->status);
}

/* These settings decide which sites there are. */
static void add_scope_flags(GStrvBuilder *words)
{
    if (option_is_on(OPTION_ALL))
        g_strv_builder_add(words, "--all");
    if (option_text(OPTION_DEPTH))
        g_strv_builder_add_many(words, "--depth", option_text(OPTION_DEPTH), NULL);
    const char *lines = option_text(OPTION_MODULE);
    g_auto(GStrv) globs = g_strsplit(lines ? lines : "", "\n", -1);
    for (char **glob = globs; *glob; glob++)
        g_strv_builder_add_many(words, "--module", *glob, NULL);
}

char *stress_replay_line(const struct stress *stress, const GArray *injections)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *only = injection_list_text(injections);
    char timeout[G_ASCII_DTOSTR_BUF_SIZE];
    g_strv_builder_add_many(words, program_invocation_name, mode_name(stress), "--only", only,
                            NULL);
    add_scope_flags(words);
    if (stress->compares_output)
        g_strv_builder_add(words, "--compare-output");
    if (stress->timeout > 0)
        g_strv_builder_add_many(words, "--timeout",
                                g_ascii_formatd(timeout, sizeof timeout, "%g", stress->timeout),
                                NULL);
    g_strv_builder_add(words, "--");
    g_strv_builder_addv(words, (const char **)stress->command);
    g_auto(GStrv) line = g_strv_builder_end(words);
    return shell_line(line);
}

/* A wrapper may turn its child's crash into an exit status. */
static void describe_failure(const struct stress *stress, const struct run *run,
                             struct result_finding *finding)
{
    const struct site_table *table = run->table;
    bool child_crashed = table->crash_signal && !stress->usual->table->crash_signal;
    if (run->ending == RUN_HUNG) {
        finding->kind = FINDING_HANG;
        finding->dump = run->dump;
    } else if (run->ending == RUN_KILLED || child_crashed) {
        finding->kind = FINDING_CRASH;
        finding->signal = child_crashed ? table->crash_signal : run->status;
        finding->stack =
            table_names_stack(stress->names, table, child_crashed ? table->crash_stack : 0);
    } else {
        finding->kind = FINDING_EXIT;
        finding->status = run->status;
        finding->output_changed = run->status == 0;
    }
}

void stress_add_finding(struct stress *stress, struct run *run)
{
    g_autoptr(GArray) listed = table_injections(run->table);
    g_autofree struct result_injection *injections = g_new0(struct result_injection, listed->len);
    g_autofree char *replay = stress_replay_line(stress, listed);
    table_gather_counts(run->table);
    for (guint i = 0; i < listed->len; i++) {
        const struct listed_injection *item = injection_list_at(listed, i);
        injections[i] = (struct result_injection){item->site, item->hit, injection_action(item),
                                                  stress->mode == RUN_OOM ? replay : NULL};
        const struct table_site *site = site_table_find(run->table, &run->table->sites, item->site);
        if (site)
            table_names_add_site(stress->names, run->table, site, true);
    }

    struct result_finding finding = {
        .injections = injections, .injection_count = listed->len, .replay = replay};
    describe_failure(stress, run, &finding);
    g_autofree char *output = finding.output_changed
                                  ? run_output_difference(&run->output, &stress->usual->output)
                                  : run_output_ending(&run->output);
    /* After a fault, the last lines are a runtime's own crash report. An abort's tell its cause. */
    bool stack_says_all = finding.stack.depth && finding.signal != SIGABRT;
    finding.output = *output && !stack_says_all ? output : NULL;
    results_add_finding(stress->results, &finding);
}

int stress_finish(struct stress *stress, int status)
{
    if (stress->results) {
        bool has_run = stress->usual && stress->usual->table->process_count;
        if (stress->output && has_run && !results_save(stress->results, stress->output))
            status = EXIT_TROUBLE;
        if (has_run && !site_filter_record(&stress->filter, stress->results))
            status = EXIT_TROUBLE;
        table_names_free(stress->names);
        results_free(stress->results);
    }
    if (launcher_interruption() && status != EXIT_FINDING)
        status = SIGNAL_STATUS + launcher_interruption();
    site_filter_close(&stress->filter);
    run_free(stress->usual);
    if (stress->only)
        g_array_unref(stress->only);
    g_free(stress->program);
    g_free(stress->output);
    return status;
}
