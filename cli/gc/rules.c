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

static struct run *look_for_harm(const struct stress *stress)
{
    struct run_request request = stress_request(stress, NULL);
    request.orders = (struct run_orders){.mode = RUN_GC,
                                         .records_all = true,
                                         .checks = CHECK_HARM,
                                         .suspects = stress->usual->table->suspects};
    request.timeout *= TIMEOUT_FACTOR;
    progress_stage("checking a suspected breach of the runtime's rules");
    return launcher_interruption() ? NULL : launcher_run(&request);
}

static struct table_frame *function_of(const struct run *run, const struct table_breach *breach)
{
    return table_record(run->table, breach->function, sizeof(struct table_frame));
}

static bool has_breach(const struct run *run, const char *rule, uint64_t function)
{
    g_autoptr(GPtrArray) breaches = table_breaches(run->table);
    for (guint i = 0; i < breaches->len; i++) {
        const struct table_breach *breach = breaches->pdata[i];
        const struct table_frame *frame = function_of(run, breach);
        if (frame && frame->key == function &&
            g_strcmp0(table_text(run->table, breach->rule), rule) == 0)
            return true;
    }
    return false;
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

void rules_check(struct stress *stress, GPtrArray *explained_types)
{
    const struct site_table *usual = stress->usual->table;
    if (!usual->suspects && !usual->last_breach)
        return;
    /* Without suspects, the usual run has seen all the harm that another would. */
    g_autoptr(Run) extra = usual->suspects ? look_for_harm(stress) : NULL;
    const struct run *first = usual->suspects ? extra : stress->usual;
    g_autoptr(GPtrArray) breaches = first ? table_breaches(first->table) : NULL;
    g_autoptr(Run) second = first && breaches->len ? look_for_harm(stress) : NULL;
    for (guint i = 0; second && i < breaches->len; i++) {
        const struct table_breach *breach = breaches->pdata[i];
        const struct rule_facts *rule = runtime_facts_rule(table_text(first->table, breach->rule));
        const struct table_frame *function = function_of(first, breach);
        const char *type = results_intern(stress->results, table_text(first->table, breach->type));
        if (!rule || !function || g_ptr_array_find(explained_types, type, NULL))
            continue;
        if (has_breach(second, rule->name, function->key))
            add_finding(stress, first, breach, rule);
        else if (!launcher_interruption())
            message("a breach of the rule %s did not repeat, so it is no finding", rule->name);
    }
}
