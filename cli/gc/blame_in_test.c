/* Nothing is taken on trust: a framework may not heed the selection, and a bug may need earlier
 * tests. */
#include "blame_in_test.h"

#include "cli/results/tests.h"
#include "cli/run/progress.h"
#include "cli/stress/failing_tests.h"
#include "cli/stress/failure.h"
#include "cli/table/table_reader.h"

static const char *name_failed_test(const struct stress *stress, const struct run *run)
{
    table_ref stack = run->table->crash_stack ? run->table->crash_stack : run->table->touch_stack;
    return failing_tests_first(stress, run)
               ?: tests_name_running(stress->results, failure_stack(stress, run, stack)).name;
}

/* Returns the run if it has failed after an injection. */
static struct run *try_injections(const struct stress *stress, const GArray *injections)
{
    struct run_request request = stress_request(stress, injections);
    request.orders.records_all = request.dumps_hang = true;
    g_autoptr(Run) run = launcher_run(&request);
    return run && failure_happened(stress, run) && run->table->injection_count
               ? g_steal_pointer(&run)
               : NULL;
}

struct blame blame_in_test(struct stress *stress, const struct run *run)
{
    const char *test = stress_is_slow(stress) ? name_failed_test(stress, run) : NULL;
    if (!test)
        return (struct blame){BLAME_NOT_REPEATED, NULL};
    progress_stage("trying the failed test by itself");
    stress->selected_test = test;
    g_autoptr(GArray) all = table_injections(run->table);
    g_autoptr(Run) alone = try_injections(stress, all);
    g_autoptr(GArray) made = alone ? table_injections(alone->table) : NULL;
    struct blame blame =
        alone ? blame_injections(stress, made, 1) : (struct blame){BLAME_NOT_REPEATED, NULL};
    g_autoptr(Run) evidence = blame.evidence;

    stress->selected_test = NULL;
    g_autoptr(GArray) blamed = blame_has_cause(blame) ? table_injections(evidence->table) : NULL;
    progress_stage("confirming the cause in the whole command");
    struct run *whole = blamed ? try_injections(stress, blamed) : NULL;
    stress->selected_test = whole ? test : NULL;
    return (struct blame){whole ? blame.verdict : BLAME_NOT_REPEATED, whole};
}
