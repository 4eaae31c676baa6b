/* Runs the command once for each allocation to fail, and confirms what breaks. */
#include "oom_trials.h"

#include "agent/shared/options.h"
#include "cli/run/progress.h"
#include "cli/stress/failure.h"
#include "cli/table/injection_list.h"
#include "oom_ending.h"

enum {
    /* A finding's replay command must be worth pasting. A hang takes a whole timeout to repeat. */
    CRASH_REPEATS = 4,
    HANG_REPEATS = 1,
    /* At most this much work is lost to a SIGKILL. */
    RECORD_MICROSECONDS = 2 * G_USEC_PER_SEC,
};

/* A first run only raises the suspicion of a hang, so it need not wait the whole timeout. */
static const double FIRST_TRY_SECONDS = 0.25, FIRST_TRY_FACTOR = 4;

enum step {
    STEP_TRY,
    STEP_REPEAT,  /* it failed */
    STEP_CONTROL, /* it does so every time; does it without the injection? */
};

/* The work on one site. It takes one run after another. */
struct trial {
    struct listed_injection injection;
    uint32_t last_hit;
    enum step step;
    unsigned repeats;
    /* How the command has coped, while runs of their own search it for leaks; else SITE_UNTESTED.
     */
    enum site_outcome coped;
    enum site_outcome outcome; /* the worst so far */
    struct run *evidence;      /* the latest run that failed */
};

struct trials {
    struct stress *stress;
    double crowding; /* how much slower a run may be for sharing the processors */
    const struct oom_leaks *leaks;
    struct oom_leftovers *leftovers;
};

static struct result_site *site_of(const struct trials *trials, const struct trial *trial)
{
    return results_find_site(trials->stress->results, trial->injection.site);
}

static struct trial *trial_new(const struct trials *trials, const struct listed_injection *target)
{
    struct trial *trial = g_new(struct trial, 1);
    *trial = (struct trial){.injection = *target, .last_hit = target->hit};
    if (target->hit == 0) {
        uint64_t rounds = MIN(option_number(OPTION_HITS, 1), MAX_ROUNDS);
        trial->injection.hit = 1;
        trial->last_hit = (uint32_t)MIN(site_of(trials, trial)->hits, 1U << (rounds - 1));
    }
    return trial;
}

static void trial_free(struct trial *trial)
{
    run_free(trial->evidence);
    g_free(trial);
}

static bool launch(struct trials *trials, struct trial *trial)
{
    const struct stress *stress = trials->stress;
    g_autoptr(GArray) chosen = injection_list_new();
    if (trial->step != STEP_CONTROL)
        g_array_append_val(chosen, trial->injection);
    struct run_request request = stress_request(stress, chosen);
    request.tag = trial;
    request.streams = stress->only && !trial->coped ? STREAMS_SHOWN : STREAMS_QUIET;
    if (trial->coped)
        oom_leaks_ask(&request);

    bool is_hasty = trial->step == STEP_TRY && !stress->only && !trial->coped;
    double hasty_timeout = FIRST_TRY_SECONDS + FIRST_TRY_FACTOR * stress->usual->seconds;
    request.dumps_hang = !is_hasty && trial->step != STEP_CONTROL && !trial->coped;
    if (is_hasty)
        request.timeout = MIN(request.timeout, hasty_timeout);
    if (is_hasty || stress->timeout == 0)
        request.timeout *= trials->crowding;
    if (stress->timeout == 0)
        request.deadlock_timeout = hasty_timeout * trials->crowding;
    return launcher_launch(&request);
}

/* These move a trial on after one of its runs, and return whether it needs another. */

static bool begin_anew(struct trial *trial, enum site_outcome coped)
{
    trial->step = STEP_TRY;
    trial->repeats = 0;
    trial->coped = coped;
    g_clear_pointer(&trial->evidence, run_free);
    return true;
}

static bool conclude(struct trials *trials, struct trial *trial, enum site_outcome outcome)
{
    trial->outcome = MAX(trial->outcome, outcome);
    if (outcome != SITE_UNTESTED) {
        site_of(trials, trial)->injections++;
        trials->stress->results->injections++;
    }
    bool handled = outcome != SITE_UNTESTED && outcome < SITE_UNSTEADY;
    if (handled && trial->injection.hit <= trial->last_hit / 2) {
        trial->injection.hit *= 2;
        return begin_anew(trial, SITE_UNTESTED);
    }
    site_of(trials, trial)->outcome = MAX(site_of(trials, trial)->outcome, trial->outcome);
    trials->leftovers->not_reached += trial->outcome == SITE_UNTESTED;
    return false;
}

static bool convict(struct trials *trials, struct trial *trial)
{
    struct stress *stress = trials->stress;
    if (trial->coped) {
        bool is_added =
            oom_leaks_add_finding(trials->leaks, trial->evidence, trial->injection.site);
        return conclude(trials, trial, is_added ? SITE_FAILED : SITE_SUPPRESSED);
    }
    if (failure_is_suppressed(stress, trial->evidence))
        return conclude(trials, trial, SITE_SUPPRESSED);
    conclude(trials, trial, SITE_FAILED);
    failure_add_finding(stress, trial->evidence, NULL);
    return false;
}

/* Takes ownership of `run`. */
static bool suspect(struct trials *trials, struct trial *trial, struct run *run)
{
    run_free(trial->evidence);
    trial->evidence = run;
    if (trials->stress->only)
        return convict(trials, trial);
    unsigned needed = run->ending == RUN_HUNG ? HANG_REPEATS : CRASH_REPEATS;
    trial->step = trial->repeats++ < needed ? STEP_REPEAT : STEP_CONTROL;
    return true;
}

/* Takes ownership of `run`, which was a search for leaks. */
static bool advance_search(struct trials *trials, struct trial *trial, struct run *run)
{
    bool is_interrupted = run->ending == RUN_INTERRUPTED, has_passed = run_has_passed(run);
    bool leaks = !is_interrupted && oom_leaks_found(trials->leaks, run);
    if (trial->step == STEP_TRY && !is_interrupted)
        ++*(oom_leaks_were_sought(run) ? &trials->leftovers->searched
                                       : &trials->leftovers->unsearched);
    if (leaks && trial->step != STEP_CONTROL)
        return suspect(trials, trial, run);
    run_free(run);

    if (is_interrupted)
        return false;
    if (trial->step == STEP_CONTROL && has_passed && !leaks)
        return convict(trials, trial);
    return conclude(trials, trial, trial->evidence ? SITE_UNSTEADY : trial->coped);
}

/* Keeps what the summary tells of a failure that is no finding. */
static void note_handling(const struct trials *trials, const struct trial *trial,
                          const struct run *run, enum site_outcome outcome)
{
    const struct stress *stress = trials->stress;
    const struct site_table *table = run->table;
    const struct table_site *failed = site_table_find(table, &table->sites, trial->injection.site);
    struct result_site *site = site_of(trials, trial);
    site->output_changed |= outcome == SITE_PASSED && oom_ending_has_other_output(stress, run);
    if (outcome == SITE_ABORTED && failed && !site->aborted_at.depth) {
        site->aborted_at = failure_crash_stack(stress, run);
        table_names_add_site(stress->names, table, failed, true);
    }
}

/* Takes ownership of `run`. */
static bool advance(struct trials *trials, struct trial *trial, struct run *run)
{
    if (trial->coped)
        return advance_search(trials, trial, run);
    enum site_outcome outcome = oom_ending_judge(trials->stress, run);
    bool was_injected = run->table->injection_count > 0;
    if (was_injected && outcome == SITE_FAILED)
        return suspect(trials, trial, run);
    if (was_injected)
        note_handling(trials, trial, run, outcome);
    run_free(run);

    if (outcome == SITE_UNTESTED)
        return false;
    if (trial->step == STEP_CONTROL)
        return outcome == SITE_PASSED ? convict(trials, trial)
                                      : conclude(trials, trial, SITE_UNSTEADY);
    /* A first run that was cut short was only slow. */
    if (trial->evidence && trial->evidence->ending != RUN_HUNG)
        return conclude(trials, trial, SITE_UNSTEADY);
    if (!was_injected && outcome == SITE_FAILED && trial->step == STEP_TRY) {
        trial->step = STEP_REPEAT;
        return true;
    }
    if (was_injected && trials->leaks && outcome != SITE_ABORTED)
        return begin_anew(trial, outcome);
    return conclude(trials, trial, was_injected ? outcome : SITE_UNTESTED);
}

static bool is_past_budget(const struct stress *stress)
{
    return stress->deadline && g_get_monotonic_time() > stress->deadline;
}

/* Returns whether the trial is under way, and frees it otherwise. */
static bool go_on(struct trials *trials, struct trial *trial, bool *healthy)
{
    if (*healthy && !launcher_interruption() && (*healthy = launch(trials, trial)))
        return true;
    trial_free(trial);
    return false;
}

bool oom_trials_run(struct stress *stress, const GArray *targets, unsigned jobs,
                    const struct oom_leaks *leaks, struct oom_leftovers *leftovers)
{
    struct trials trials = {
        .stress = stress,
        .crowding = MAX(1, (double)jobs / g_get_num_processors()),
        .leaks = leaks,
        .leftovers = leftovers,
    };
    int64_t recorded = g_get_monotonic_time();
    guint started = 0, running = 0;
    bool healthy = true;
    for (;;) {
        /* Even a spent budget allows one site, so that resumed runs come to an end. */
        while (running < jobs && started < targets->len && healthy && !launcher_interruption() &&
               !(started > 0 && is_past_budget(stress)))
            running +=
                go_on(&trials, trial_new(&trials, injection_list_at(targets, started++)), &healthy);
        progress_stage("failing allocations: site %u of %u; findings: %u", started, targets->len,
                       stress->results->findings->len);
        struct run *run = launcher_wait();
        if (!run)
            break;
        struct trial *trial = run->tag;
        running--;
        if (advance(&trials, trial, run))
            running += go_on(&trials, trial, &healthy);
        else
            trial_free(trial);

        if (healthy && g_get_monotonic_time() - recorded > RECORD_MICROSECONDS) {
            healthy = site_filter_record(&stress->filter, stress->results);
            recorded = g_get_monotonic_time();
        }
    }
    progress_clear();
    leftovers->past_budget = is_past_budget(stress) ? targets->len - started : 0;
    for (guint i = targets->len - leftovers->past_budget; i < targets->len; i++)
        results_find_site(stress->results, injection_list_at(targets, i)->site)->omission =
            OMITTED_PAST_BUDGET;
    return healthy;
}
