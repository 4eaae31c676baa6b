/* Blames injections for a failure, and never a command's own flakiness. */
#include "blame.h"

#include "cli/base/message.h"
#include "cli/run/progress.h"
#include "cli/stress/failure.h"
#include "cli/stress/replay.h"
#include "cli/table/injection_list.h"
#include "cli/table/table_reader.h"
#include "minimise.h"

#include <string.h>

/* The runs that confirm a finding: F has its injections and must fail, P has none and must pass.
 * With the first two runs, a command that fails at random gets through less than once in 10,000,
 * whatever its rate. The order has no period, in case it fails on every second or third run. */
static const char CONFIRMATION[] = "FPPFFPFPPFF";
/* The same in two parts. The proof of a lost object has runs that must fail and pass much as the
 * second, and so can take its place. */
static const char BRIEF_CONFIRMATION[] = "FPPFF", REST_OF_CONFIRMATION[] = "PFPPFF";
/* Each F of a hang takes the whole timeout, and passing runs are what tell: once in 1,800. */
static const char HANG_CONFIRMATION[] = "PPFPPPPPPPPF";
/* Only a forced collection sets a trap, so no run without one could touch it. */
static const char TOUCH_CONFIRMATION[] = "FF";

/* If the command takes longer, the user hears of the cause before it is confirmed. */
static const double SLOW_RUN_SECONDS = 2;

enum {
    /* A set that fails one time in five gets through this many runs once in 600. */
    RELIABLE_RUNS = 4
};

struct inquiry {
    const struct stress *stress;
    unsigned patience, runs;
    bool is_closed, has_hung, has_only_touched;
    struct blame blame;
};

static void close_inquiry(struct inquiry *inquiry, enum blame_verdict verdict, struct run *evidence)
{
    inquiry->is_closed = true;
    inquiry->blame = (struct blame){verdict, evidence};
}

/* Returns the run if it failed after an injection. Null `injections` are none. */
static struct run *try_once(struct inquiry *inquiry, const GArray *injections, bool is_evidence)
{
    if (inquiry->is_closed)
        return NULL;
    struct run_request request = stress_request(inquiry->stress, injections);
    request.orders.records_all = request.dumps_hang = is_evidence;
    g_autoptr(Run) run = launcher_run(&request);
    inquiry->runs++;
    if (!run || run->ending == RUN_INTERRUPTED) {
        close_inquiry(inquiry, BLAME_STOPPED, NULL);
        return NULL;
    }
    if (!failure_happened(inquiry->stress, run))
        return NULL;
    g_autoptr(GArray) made = table_injections(run->table);
    if (made->len == 0) {
        close_inquiry(inquiry, BLAME_FAILS_UNSTRESSED, g_steal_pointer(&run));
        return NULL;
    }
    inquiry->has_hung = run->ending == RUN_HUNG;
    inquiry->has_only_touched = !failure_is_visible(inquiry->stress, run);
    return g_steal_pointer(&run);
}

static struct run *try_patiently(struct inquiry *inquiry, const GArray *injections,
                                 bool is_evidence)
{
    struct run *failed = NULL;
    for (unsigned i = 0; !failed && i < inquiry->patience; i++)
        failed = try_once(inquiry, injections, is_evidence);
    return failed;
}

static bool fails(const GArray *injections, void *context)
{
    struct inquiry *inquiry = context;
    progress_stage("it failed; finding the cause, run %u", inquiry->runs + 1);
    g_autoptr(Run) run = try_patiently(inquiry, injections, false);
    return run != NULL;
}

static bool fails_reliably(const GArray *injections, void *context)
{
    for (unsigned i = 0; i < RELIABLE_RUNS; i++)
        if (!fails(injections, context))
            return false;
    return true;
}

static const char *choose_plan(const struct inquiry *inquiry)
{
    if (inquiry->has_hung)
        return HANG_CONFIRMATION;
    if (inquiry->has_only_touched)
        return TOUCH_CONFIRMATION;
    return inquiry->patience == 1 ? BRIEF_CONFIRMATION : CONFIRMATION;
}

/* More patience with the failing runs asks for as many more passing ones, squared. */
static void confirm(struct inquiry *inquiry, const GArray *injections, const char *plan)
{
    for (const char *step = plan; *step; step++) {
        progress_stage("confirming the cause, step %td of %zu", step - plan + 1, strlen(plan));
        if (*step == 'P') {
            for (unsigned i = 0; i < inquiry->patience * inquiry->patience; i++)
                run_free(try_once(inquiry, NULL, false));
            continue;
        }
        bool is_last = step[1] == '\0';
        struct run *failed = try_patiently(inquiry, injections, is_last);
        if (!failed)
            return;
        if (is_last)
            close_inquiry(inquiry, plan == BRIEF_CONFIRMATION ? BLAME_LIKELY : BLAME_CONFIRMED,
                          failed);
        else
            run_free(failed);
    }
}

static GArray *inside_extensions(const GArray *injections)
{
    GArray *inside = injection_list_new();
    for (guint i = 0; i < injections->len; i++)
        if (!injection_list_at(injections, i)->after_extension)
            g_array_append_val(inside, *injection_list_at(injections, i));
    return inside;
}

/* A collection made after an extension has returned shows no frame of it. So if those inside the
 * extension are enough, they are the better ones to blame. */
static GArray *find_needed(struct inquiry *inquiry, const GArray *injections, failure_test *test)
{
    g_autoptr(GArray) needed = minimise(injections, test, inquiry);
    g_autoptr(GArray) needed_inside = needed ? inside_extensions(needed) : NULL;
    g_autoptr(GArray) inside = inside_extensions(injections);
    if (needed && needed_inside->len < needed->len && inside->len && test(inside, inquiry)) {
        g_autoptr(GArray) better = minimise(inside, test, inquiry);
        if (better && better->len && better->len <= needed->len)
            return g_steal_pointer(&better);
    }
    return g_steal_pointer(&needed);
}

static void search(struct inquiry *inquiry, const GArray *injections, failure_test *test)
{
    g_autoptr(GArray) needed = find_needed(inquiry, injections, test);
    if (inquiry->is_closed)
        return;
    inquiry->blame.verdict = needed ? BLAME_NOT_REPEATED : BLAME_NEEDS_MANY;
    if (!needed)
        return;
    if (needed->len && !inquiry->stress->selected_test &&
        inquiry->stress->usual->seconds > SLOW_RUN_SECONDS) {
        g_autofree char *replay = replay_line(inquiry->stress, needed);
        message("confirming a likely cause: %s", replay);
    }
    confirm(inquiry, needed, choose_plan(inquiry));
}

struct blame blame_injections(const struct stress *stress, const GArray *injections,
                              unsigned patience)
{
    struct inquiry inquiry = {.stress = stress, .patience = patience};
    /* A command that works only once would fail at every step of the search. */
    run_free(try_once(&inquiry, NULL, false));
    search(&inquiry, injections, fails);
    /* Where a collector works in parallel, too few injections may fail now and then, and have
     * misled the search, while a few more fail every time. */
    if (patience == 1 && !inquiry.has_hung && fails_reliably(injections, &inquiry))
        search(&inquiry, injections, fails_reliably);
    return inquiry.blame;
}

struct blame blame_confirm(const struct stress *stress, struct blame likely)
{
    g_autoptr(Run) evidence = likely.evidence;
    g_autoptr(GArray) injections = table_injections(evidence->table);
    struct inquiry inquiry = {.stress = stress, .patience = 1, .blame.verdict = BLAME_NOT_REPEATED};
    confirm(&inquiry, injections, REST_OF_CONFIRMATION);
    if (inquiry.blame.verdict != BLAME_CONFIRMED)
        return inquiry.blame;
    /* The earlier evidence is of the whole command, even if these runs were of one test. */
    run_free(inquiry.blame.evidence);
    return (struct blame){BLAME_CONFIRMED, g_steal_pointer(&evidence)};
}
