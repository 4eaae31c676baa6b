/* One more run with the blamed collections lists the reads of the counters: a test that fails
 * before it reads has another reason. Their stacks are then held against those of the collections.
 */
#include "sensitive.h"

#include "cli/base/message.h"
#include "cli/report/wording.h"
#include "cli/results/tests.h"
#include "cli/run/progress.h"
#include "cli/stress/failure.h"
#include "cli/stress/sanitizer_report.h"
#include "cli/table/injection_list.h"
#include "cli/table/table_reader.h"

enum {
    /* Without a known framework, one function may be a whole suite. A test is this long at most. */
    TEST_LINES = 30
};

static GArray *list_reads(const struct stress *stress, const GArray *injections)
{
    struct run_request request = stress_request(stress, injections);
    request.orders.records_all = true;
    request.orders.checks = CHECK_COUNTERS;
    request.timeout *= TRACKING_SLOWDOWN;
    progress_stage("looking for a test that watches the collector");
    g_autoptr(Run) run = launcher_interruption() ? NULL : launcher_run(&request);
    g_autoptr(GPtrArray) records = run ? table_counter_reads(run->table) : g_ptr_array_new();
    GArray *reads = g_array_new(FALSE, FALSE, sizeof(struct result_stack));
    for (guint i = 0; i < records->len; i++) {
        struct result_stack stack = failure_stack(
            stress, run, ((const struct table_counter_read *)records->pdata[i])->stack);
        g_array_append_val(reads, stack);
    }
    return reads;
}

/* The next frame inwards that is a line of a script, or null. `*depth` frames are left. */
static const struct result_frame *next_line(const struct results *results,
                                            struct result_stack stack, uint32_t *depth)
{
    while (*depth > 0) {
        const struct result_frame *frame = results_frame(results, stack.frames[--*depth]);
        if (frame->kind == RESULT_FRAME_MANAGED && frame->line)
            return frame;
    }
    return NULL;
}

/* Where two stacks stand in one test, or else in the function in which they part. */
struct meeting {
    const struct result_frame *collection, *read; /* both null if there is no such place */
};

static struct meeting meet(struct results *results, struct result_stack collection,
                           struct result_stack read)
{
    struct meeting at = {tests_running_frame(results, collection),
                         tests_running_frame(results, read)};
    bool is_in_test = at.collection || at.read;
    for (uint32_t a = collection.depth, b = read.depth; !is_in_test && at.collection == at.read;) {
        struct meeting next = {next_line(results, collection, &a), next_line(results, read, &b)};
        if (!next.collection || !next.read)
            break;
        at = next;
    }
    if (!at.collection || !at.read || at.collection->function != at.read->function ||
        at.collection->file != at.read->file)
        return (struct meeting){0};
    return at;
}

static bool is_one_test(struct results *results, struct meeting at, struct result_stack collection,
                        struct result_stack read)
{
    struct result_test test = tests_name_running(results, read);
    if (test.name && test.line == tests_name_running(results, collection).line)
        return true;
    /* A test whose first line is not known has that of its frame. */
    return (!test.name || test.line == at.read->line) &&
           at.read->line - at.collection->line <= TEST_LINES;
}

/* The first read that can see this collection: one after it, in the same test. */
static const struct result_stack *find_read(const GArray *reads, struct results *results,
                                            struct result_stack collection)
{
    for (guint i = 0; i < reads->len; i++) {
        const struct result_stack *read = &g_array_index(reads, struct result_stack, i);
        struct meeting at = meet(results, collection, *read);
        if (at.read && at.collection->line <= at.read->line &&
            is_one_test(results, at, collection, *read))
            return read;
    }
    return NULL;
}

/* A collection on any line from the blamed one to the read would be noticed as well. */
static void exclude_up_to_read(struct stress *stress, struct meeting blamed,
                               struct result_stack read, GArray *excluded)
{
    const uint32_t first = blamed.collection->line, last = blamed.read->line;
    g_autoptr(GPtrArray) sites = table_sites(stress->usual->table);
    for (guint i = 0; i < sites->len; i++) {
        const struct table_site *site = sites->pdata[i];
        struct result_stack stack = table_names_stack(stress->names, stress->usual->table,
                                                      site->left_out ? 0 : site->stack);
        struct meeting at = meet(stress->results, stack, read);
        if (at.read && at.read->line == last && first <= at.collection->line &&
            at.collection->line <= last)
            g_array_append_val(excluded, site->key);
    }
}

static void list_test(struct stress *stress, struct meeting at, struct result_stack read)
{
    struct result_test test = tests_name_running(stress->results, read);
    if (!test.name)
        test = (struct result_test){at.read->function ?: "(unnamed)", at.read->file, at.read->line};
    g_autofree char *sentence = wording_sensitive(test);
    if (results_add_sensitive(stress->results, test))
        message("%s", sentence);
}

bool sensitivity_explains(struct stress *stress, const struct run *evidence, GArray *excluded)
{
    struct site_table *table = evidence->table;
    if (evidence->ending != RUN_EXITED || failure_signal(stress, evidence) || table->has_touch ||
        sanitizer_report_of_error(stress, evidence).text)
        return false;
    g_autoptr(GArray) blamed = table_injections(table);
    g_autoptr(GArray) reads = NULL;
    g_autoptr(GArray) stacks = g_array_new(FALSE, FALSE, sizeof(struct result_stack));
    for (guint i = 0; i < blamed->len; i++) {
        const struct table_site *site =
            site_table_find(table, &table->sites, injection_list_at(blamed, i)->site);
        struct result_stack stack = failure_stack(stress, evidence, site ? site->stack : 0);
        if (!next_line(stress->results, stack, &(uint32_t){stack.depth}))
            return false;
        reads = reads ?: list_reads(stress, blamed);
        if (!find_read(reads, stress->results, stack))
            return false;
        g_array_append_val(stacks, stack);
    }
    for (guint i = 0; reads && i < stacks->len; i++) {
        struct result_stack stack = g_array_index(stacks, struct result_stack, i);
        struct result_stack read = *find_read(reads, stress->results, stack);
        g_array_append_val(excluded, injection_list_at(blamed, i)->site);
        struct meeting at = meet(stress->results, stack, read);
        if (at.collection && at.read) {
            list_test(stress, at, read);
            exclude_up_to_read(stress, at, read, excluded);
        }
    }
    return true;
}
