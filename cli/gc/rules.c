/* A breach is a finding once two runs have shown its harm. How those runs end does not matter. */
#include "rules.h"

#include "cli/base/message.h"
#include "cli/report/wording.h"
#include "cli/results/tests.h"
#include "cli/run/progress.h"
#include "cli/stress/failure.h"
#include "cli/stress/replay.h"
#include "cli/table/table_reader.h"
#include "runtime/adapters/runtime_facts.h"

/* Those runs make collections that are no injections, and so do not put the time limit off. */
static const double TIMEOUT_FACTOR = 10;

/* `test` is the only one to run, or null. */
static struct run *look_for_harm(const struct stress *stress, const char *test)
{
    struct run_request request = stress_request(stress, NULL);
    request.orders = (struct run_orders){.mode = RUN_GC,
                                         .records_all = true,
                                         .checks = CHECK_HARM,
                                         .suspects = stress->usual->table->suspects};
    request.timeout *= TIMEOUT_FACTOR;
    request.test = test;
    progress_stage("checking a suspected breach of the runtime's rules");
    return launcher_interruption() ? NULL : launcher_run(&request);
}

static struct table_frame *function_of(const struct run *run, const struct table_breach *breach)
{
    return table_record(run->table, breach->function, sizeof(struct table_frame));
}

static bool is_same(const struct run *run, const struct table_breach *breach,
                    const struct run *other_run, const struct table_breach *other)
{
    const struct table_frame *one = function_of(run, breach), *two = function_of(other_run, other);
    return one && two && one->key == two->key &&
           g_strcmp0(table_text(run->table, breach->rule),
                     table_text(other_run->table, other->rule)) == 0;
}

/* Whether `witness`, which may be null, has seen the breach too. */
static bool has_seen(const struct run *witness, const struct run *run,
                     const struct table_breach *breach)
{
    g_autoptr(GPtrArray) breaches = witness ? table_breaches(witness->table) : NULL;
    for (guint i = 0; breaches && i < breaches->len; i++)
        if (is_same(run, breach, witness, breaches->pdata[i]))
            return true;
    return false;
}

static const char *test_of(struct stress *stress, const struct run *run,
                           const struct table_breach *breach)
{
    return tests_name_running(stress->results, failure_stack(stress, run, breach->stack)).name;
}

/* One record of each rule and function: the first that was seen in a test, or else the first. */
static GPtrArray *list_distinct(struct stress *stress, const struct run *run)
{
    g_autoptr(GPtrArray) all = table_breaches(run->table);
    GPtrArray *distinct = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        guint same = 0;
        while (same < distinct->len && !is_same(run, all->pdata[i], run, distinct->pdata[same]))
            same++;
        if (same == distinct->len)
            g_ptr_array_add(distinct, all->pdata[i]);
        else if (!test_of(stress, run, distinct->pdata[same]) &&
                 test_of(stress, run, all->pdata[i]))
            distinct->pdata[same] = all->pdata[i];
    }
    return distinct;
}

/* The stack at which the breach was seen, behind the guilty function unless that is on it. */
static GArray *stack_with(const struct results *results, uint32_t function,
                          struct result_stack seen)
{
    const struct result_frame *guilty = results_frame(results, function);
    GArray *stack = g_array_new(FALSE, FALSE, sizeof function);
    bool is_on_stack = false;
    for (uint32_t i = 0; i < seen.depth; i++) {
        const struct result_frame *frame = results_frame(results, seen.frames[i]);
        bool is_guilty = frame->module == guilty->module && frame->function == guilty->function;
        if (is_guilty && frame->tail_call) /* it has returned */
            continue;
        is_on_stack |= is_guilty && frame->function;
        g_array_append_val(stack, seen.frames[i]);
    }
    return is_on_stack ? stack : g_array_prepend_val(stack, function);
}

static void add_finding(struct stress *stress, const struct run *run,
                        const struct table_breach *breach, const struct rule_facts *rule)
{
    struct result_stack named =
        table_names_frame(stress->names, run->table, function_of(run, breach));
    uint32_t function = named.frames[named.depth - 1];
    g_autoptr(GArray) stack =
        stack_with(stress->results, function, failure_stack(stress, run, breach->stack));
    g_autofree char *name = wording_frame(results_frame(stress->results, function));
    g_autofree char *object = wording_object(table_text(run->table, breach->type));
    g_autofree char *advice = g_strdup_printf("It did so for %s. %s", object, rule->advice);
    g_autofree char *replay = replay_line_with(stress, NULL);
    struct result_finding finding = {
        .kind = FINDING_RULE,
        .rule = rule->name,
        .function = name,
        .stack = {(const void *)stack->data, stack->len},
        .advice = advice,
        .replay = replay,
    };
    finding.test = tests_name_running(stress->results, finding.stack);
    if (site_filter_suppresses(&stress->filter, stress->results, finding.stack))
        message("suppressed: %s %s", name, rule->deed);
    else
        results_add_finding(stress->results, &finding);
}

/* Tries the breach's test alone if it is the only breach, and then the whole command, which
 * `*whole` keeps for the other breaches. */
static bool repeats(struct stress *stress, const struct run *run, const struct table_breach *breach,
                    bool is_only, struct run **whole)
{
    const char *test = is_only ? test_of(stress, run, breach) : NULL;
    g_autoptr(Run) alone = test ? look_for_harm(stress, test) : NULL;
    if (has_seen(alone, run, breach))
        return true;
    *whole = *whole ?: look_for_harm(stress, NULL);
    return has_seen(*whole, run, breach);
}

void rules_check(struct stress *stress, GPtrArray *explained_types, const struct run *witness)
{
    /* Without suspects, the usual run has seen all the harm that another would. */
    bool has_suspects = stress->usual->table->suspects;
    g_autoptr(Run) extra = has_suspects ? look_for_harm(stress, NULL) : NULL, second = NULL;
    const struct run *first = has_suspects ? extra : stress->usual;
    g_autoptr(GPtrArray) breaches = first ? list_distinct(stress, first) : NULL;
    for (guint i = 0; breaches && i < breaches->len; i++) {
        const struct table_breach *breach = breaches->pdata[i];
        const struct rule_facts *rule = runtime_facts_rule(table_text(first->table, breach->rule));
        const char *type = results_intern(stress->results, table_text(first->table, breach->type));
        if (!rule || !function_of(first, breach) || g_ptr_array_find(explained_types, type, NULL))
            continue;
        if (has_seen(witness, first, breach) ||
            repeats(stress, first, breach, breaches->len == 1, &second))
            add_finding(stress, first, breach, rule);
        else if (!launcher_interruption())
            message("a breach of the rule %s did not repeat, so it is no finding", rule->name);
    }
}
