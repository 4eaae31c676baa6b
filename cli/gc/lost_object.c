/* The suspects are the sites whose objects the blamed collections have taken. The failure is
 * replayed while the objects of some are kept alive, until one site makes the difference. */
#include "lost_object.h"

#include "cli/run/progress.h"
#include "cli/stress/failure.h"
#include "cli/table/table_reader.h"
#include "lost_description.h"
#include "minimise.h"

enum {
    MAX_DESCENT = 6, /* from a dead container to the item that is needed */
};

struct proof {
    const struct stress *stress;
    GArray *injections;
    unsigned patience, runs;
    GArray *kept; /* site ids that every run keeps alive, besides those under test */
};

static GArray *new_ids(void)
{
    return g_array_new(FALSE, FALSE, sizeof(uint64_t));
}

/* Returns null if the run could not start, or was interrupted. */
static struct run *replay(struct proof *proof, const uint64_t *ids, guint count, uint64_t watched)
{
    g_autoptr(GArray) kept = g_array_append_vals(g_array_copy(proof->kept), ids, count);
    struct run_request request = stress_request(proof->stress, proof->injections);
    request.orders.records_all = true;
    request.orders.tracking = watched ? TRACK_HOLDERS : TRACK_FATES;
    request.kept = kept;
    request.watched = watched;
    request.timeout *= TRACKING_SLOWDOWN;
    progress_stage("looking for the lost object, run %u", ++proof->runs);
    g_autoptr(Run) run = launcher_interruption() ? NULL : launcher_run(&request);
    return run && run->ending != RUN_INTERRUPTED ? g_steal_pointer(&run) : NULL;
}

/* A replay that fails with nothing more kept, or null. */
static struct run *replay_failing(struct proof *proof, uint64_t watched)
{
    for (unsigned i = 0; i < proof->patience; i++) {
        g_autoptr(Run) run = replay(proof, NULL, 0, watched);
        if (run && failure_happened(proof->stress, run))
            return g_steal_pointer(&run);
    }
    return NULL;
}

/* A replay that passes though it makes every collection, or null. */
static struct run *replay_passing(struct proof *proof, const uint64_t *ids, guint count,
                                  uint64_t watched)
{
    g_autoptr(Run) run = NULL;
    for (unsigned i = 0; i < proof->patience * proof->patience; i++) {
        run_free(run);
        run = replay(proof, ids, count, watched);
        g_autoptr(GArray) made = run ? table_injections(run->table) : NULL;
        if (!run || failure_happened(proof->stress, run) || made->len < proof->injections->len)
            return NULL;
    }
    return g_steal_pointer(&run);
}

static bool is_cured(const GArray *ids, void *proof)
{
    g_autoptr(Run) run = replay_passing(proof, (const void *)ids->data, ids->len, 0);
    return run != NULL;
}

static uint32_t count_losses(const struct run *run, uint64_t site)
{
    const struct table_loss *loss = site_table_find(run->table, &run->table->losses, site);
    return loss ? loss->count : 0;
}

/* A stack is stored when its site is first met. */
static table_ref age_of(const struct site_table *table, const struct table_loss *loss)
{
    const struct table_site *site = table_record(table, loss->site, sizeof *site);
    return site ? site->stack : 0;
}

static gint compare_ages(gconstpointer left, gconstpointer right, gpointer table)
{
    table_ref a = age_of(table, *(void *const *)left), b = age_of(table, *(void *const *)right);
    return (a > b) - (a < b);
}

/* The sites that have lost more objects in `failing` than in `cured`, which may be null. The newest
 * come last, where the search begins. */
static GArray *list_suspects(const struct run *failing, const struct run *cured, uint64_t except)
{
    g_autoptr(GPtrArray) losses = table_losses(failing->table);
    g_ptr_array_sort_with_data(losses, compare_ages, failing->table);
    GArray *ids = new_ids();
    for (guint i = 0; i < losses->len; i++) {
        const struct table_loss *loss = losses->pdata[i];
        if (loss->key != except && (!cured || loss->count > count_losses(cured, loss->key)))
            g_array_append_val(ids, loss->key);
    }
    return ids;
}

/* The one of `suspects` that cures the failure, or 0. Any that it needs beside it join `kept`. */
static uint64_t single_out(struct proof *proof, const GArray *suspects)
{
    g_autoptr(GArray) enough = minimise_to_last(suspects, is_cured, proof);
    if (enough->len == 0)
        return 0;
    g_array_append_vals(proof->kept, enough->data, enough->len - 1);
    return g_array_index(enough, uint64_t, enough->len - 1);
}

static bool has_holder(const struct run *watching)
{
    const struct table_lost *lost =
        table_record(watching->table, watching->table->lost, sizeof *lost);
    return lost && lost->holder_kind != HOLDER_NONE;
}

/* Keeping a dead container also saves its items. Returns an item's site that cures the failure by
 * itself, or 0. Within a cycle each saves the other; then only a holder tells which is meant. */
static uint64_t find_item(struct proof *proof, uint64_t site, const struct run *failing,
                          const struct run *cured)
{
    g_autoptr(GArray) saved = list_suspects(failing, cured, site);
    guint kept_before = proof->kept->len;
    uint64_t item = saved->len && is_cured(saved, proof) ? single_out(proof, saved) : 0;
    g_autoptr(Run) by_item = item ? replay_passing(proof, &item, 1, 0) : NULL;
    if (by_item && count_losses(by_item, site) >= count_losses(failing, site))
        return item;
    g_autoptr(Run) watching = by_item && !has_holder(failing) ? replay_failing(proof, item) : NULL;
    if (watching && has_holder(watching))
        return item;
    g_array_set_size(proof->kept, kept_before);
    return 0;
}

/* The search has seen it fail without the site and pass with it. Both must repeat, in runs that
 * differ in nothing else. */
static bool confirm(struct proof *proof, uint64_t site, struct lost_object *lost)
{
    for (unsigned depth = 0; depth < MAX_DESCENT; depth++) {
        g_autoptr(Run) failing = replay_failing(proof, site);
        g_autoptr(Run) cured = failing ? replay_passing(proof, &site, 1, site) : NULL;
        if (!cured)
            return false;
        uint64_t item = find_item(proof, site, failing, cured);
        if (!item) {
            g_autoptr(Run) again = replay_passing(proof, &site, 1, 0);
            return again && lost_describe(proof->stress, failing, cured, site, lost);
        }
        site = item;
    }
    return false;
}

bool lost_object_find(const struct stress *stress, const struct run *evidence, unsigned patience,
                      struct lost_object *lost)
{
    g_autoptr(GArray) injections = table_injections(evidence->table);
    g_autoptr(GArray) kept = g_array_copy(stress->kept);
    struct proof proof = {stress, injections, patience, 0, kept};
    g_autoptr(Run) failing = replay_failing(&proof, 0);
    g_autoptr(GArray) suspects = failing ? list_suspects(failing, NULL, 0) : new_ids();
    uint64_t site = single_out(&proof, suspects);
    return site && confirm(&proof, site, lost);
}
