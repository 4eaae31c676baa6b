/* Joins the results of shards, of resumed runs and of different commands. */
#include "results.h"

#include <string.h>

struct merge {
    struct results *into;
    uint32_t *frame_indexes; /* in `into`, for each frame of the other results */
    GArray *stack;           /* the last one translated */
    bool same_allocations;
    bool takes_peak; /* the other results have the larger one */
};

static uint64_t merge_count(const struct merge *merge, uint64_t a, uint64_t b)
{
    return merge->same_allocations ? MAX(a, b) : count_sum(a, b);
}

static struct result_stack translate(struct merge *merge, struct result_stack stack)
{
    g_array_set_size(merge->stack, stack.depth);
    uint32_t *frames = (uint32_t *)merge->stack->data;
    for (uint32_t i = 0; i < stack.depth; i++)
        frames[i] = merge->frame_indexes[stack.frames[i]];
    return (struct result_stack){frames, stack.depth};
}

static struct result_stack translate_copy(struct merge *merge, struct result_stack stack)
{
    return results_copy_stack(merge->into, translate(merge, stack));
}

static void merge_finding(struct merge *merge, struct result_finding finding)
{
    struct result_lost lost;
    finding.stack = translate_copy(merge, finding.stack);
    finding.touched = translate_copy(merge, finding.touched);
    g_autofree struct result_leak *leaks = g_new(struct result_leak, finding.leak_count);
    for (uint32_t i = 0; i < finding.leak_count; i++) {
        leaks[i] = finding.leaks[i];
        leaks[i].stack = translate_copy(merge, leaks[i].stack);
    }
    finding.leaks = leaks;
    if (finding.lost) {
        lost = *finding.lost;
        lost.stack = translate_copy(merge, lost.stack);
        lost.used = translate_copy(merge, lost.used);
        lost.holder_stack = translate_copy(merge, lost.holder_stack);
        finding.lost = &lost;
    }
    results_add_finding(merge->into, &finding);
}

static void merge_site(struct merge *merge, struct result_site site)
{
    struct result_site *known = results_find_site(merge->into, site.id);
    site.aborted_at = translate_copy(merge, site.aborted_at);
    if (!merge->takes_peak)
        site.held.peak_bytes = 0;
    holding_add(&merge->into->held, site.held);
    if (!known) {
        site.stack = translate(merge, site.stack);
        results_add_site(merge->into, &site);
        return;
    }
    known->hits = merge_count(merge, known->hits, site.hits);
    known->bytes = merge_count(merge, known->bytes, site.bytes);
    holding_add(&known->held, site.held);
    known->output_changed |= site.output_changed;
    if (!known->aborted_at.depth)
        known->aborted_at = site.aborted_at;
    known->injections = (uint32_t)MIN(count_sum(known->injections, site.injections), UINT32_MAX);
    known->outcome = MAX(known->outcome, site.outcome);
    /* The run whose job it was knows best. */
    if (known->omission && (!site.omission || site.omission > known->omission))
        known->omission = site.omission;
}

static void forget_peak(struct results *results)
{
    results->held.peak_bytes = 0;
    for (guint i = 0; i < results->sites->len; i++)
        results_site(results, i)->held.peak_bytes = 0;
}

static gboolean commands_equal(gconstpointer a, gconstpointer b)
{
    return g_strv_equal(a, b);
}

/* Returns whether any command was new. */
static bool merge_commands(struct results *results, const struct results *other)
{
    guint count = results->commands->len;
    for (guint i = 0; i < other->commands->len; i++) {
        char **command = g_ptr_array_index(other->commands, i);
        if (!g_ptr_array_find_with_equal_func(results->commands, command, commands_equal, NULL))
            g_ptr_array_add(results->commands, g_strdupv(command));
    }
    return results->commands->len > count;
}

void results_merge(struct results *results, const struct results *other)
{
    bool new_command = merge_commands(results, other);
    bool only_counted = strcmp(results->mode, "sites") == 0 && strcmp(other->mode, "sites") == 0;
    struct merge merge = {
        .into = results,
        .frame_indexes = g_new(uint32_t, other->frames->len),
        .stack = g_array_new(false, false, sizeof(uint32_t)),
        .same_allocations = !new_command && !only_counted,
        .takes_peak = other->held.peak_bytes > results->held.peak_bytes,
    };
    if (merge.takes_peak)
        forget_peak(results);
    results->held.is_known |= other->held.is_known;
    if (strcmp(results->mode, other->mode) != 0)
        results->mode = "mixed";
    results->allocations = merge_count(&merge, results->allocations, other->allocations);
    results->injections = count_sum(results->injections, other->injections);

    for (guint i = 0; i < other->unseen->len; i++)
        results_add_unseen(results, other->unseen->pdata[i]);
    for (guint i = 0; i < other->frames->len; i++)
        merge.frame_indexes[i] = results_add_frame(results, results_frame(other, i));
    for (guint i = 0; i < other->sites->len; i++)
        merge_site(&merge, *results_site(other, i));
    for (guint i = 0; i < other->findings->len; i++)
        merge_finding(&merge, *results_finding(other, i));
    results_merge_coverage(results, other);
    g_array_unref(merge.stack);
    g_free(merge.frame_indexes);
}
