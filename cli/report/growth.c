/* Matches stacks by their functions and lines, since a rebuild changes site ids and offsets. Those
 * that are left over are matched by their functions alone, since an edit moves the lines below it.
 */
#include "growth.h"

#include "wording.h"

#include <inttypes.h>
#include <string.h>

enum side {
    BEFORE,
    AFTER,
    SIDES,
};

enum {
    MOST_COMPARISONS = 1 << 16 /* among the stacks that have the same functions */
};

/* The sites of one side that have the same functions and lines. */
struct group {
    struct result_site sum; /* with the id and the stack of the first */
    struct group *partner;
};

struct side_of_match {
    const struct results *results;
    GHashTable *groups; /* by the key of their functions and lines */
    GPtrArray *listed;  /* the same, in the order of the file */
    uint32_t *lines;    /* for each frame: a number for its function and line */
    uint32_t *functions;
};

static uint32_t number_of(GHashTable *numbers, char *text)
{
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, text));
    if (!number)
        number = g_hash_table_size(numbers) + 1;
    g_hash_table_insert(numbers, text, GUINT_TO_POINTER(number));
    return number;
}

/* Folders differ between checkouts. A frame without a name has only its offset to tell it by. */
static void number_frames(struct side_of_match *side, GHashTable *numbers)
{
    const struct results *results = side->results;
    side->lines = g_new(uint32_t, results->frames->len);
    side->functions = g_new(uint32_t, results->frames->len);
    for (guint i = 0; i < results->frames->len; i++) {
        const struct result_frame *frame = results_frame(results, i);
        const char *name = frame->function ?: basename(frame->module ?: "");
        uint64_t place = frame->function ? frame->line : frame->offset;
        side->functions[i] = number_of(numbers, g_strdup(name));
        side->lines[i] = number_of(
            numbers, g_strdup_printf("%s\n%s\n%" PRIu64, name, basename(frame->file ?: ""), place));
    }
}

static GBytes *key_of(struct result_stack stack, const uint32_t *numbers)
{
    uint32_t *key = g_new(uint32_t, stack.depth);
    for (uint32_t i = 0; i < stack.depth; i++)
        key[i] = numbers[stack.frames[i]];
    return g_bytes_new_take(key, stack.depth * sizeof *key);
}

static GHashTable *table_by_key(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                 free_value);
}

static void group_sites(struct side_of_match *side)
{
    side->groups = table_by_key(NULL);
    side->listed = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < side->results->sites->len; i++) {
        const struct result_site *site = results_site(side->results, i);
        g_autoptr(GBytes) key = key_of(site->stack, side->lines);
        struct group *group = g_hash_table_lookup(side->groups, key);
        if (!group) {
            group = g_new(struct group, 1);
            *group = (struct group){{.id = site->id, .end = site->end, .stack = site->stack}, NULL};
            g_hash_table_insert(side->groups, g_steal_pointer(&key), group);
            g_ptr_array_add(side->listed, group);
        }
        group->sum.hits = count_sum(group->sum.hits, site->hits);
        group->sum.bytes = count_sum(group->sum.bytes, site->bytes);
        holding_add(&group->sum.held, site->held);
    }
}

static void pair(struct group *a, struct group *b)
{
    a->partner = b;
    b->partner = a;
}

static void match_lines(const struct side_of_match *sides)
{
    GHashTableIter groups;
    g_hash_table_iter_init(&groups, sides[AFTER].groups);
    for (void *key, *group; g_hash_table_iter_next(&groups, &key, &group);) {
        struct group *earlier = g_hash_table_lookup(sides[BEFORE].groups, key);
        if (earlier)
            pair(earlier, group);
    }
}

/* From the outermost frame in, as the lines stand in the source. */
static gint by_lines(gconstpointer left, gconstpointer right, gpointer results)
{
    struct result_stack a = (*(struct group *const *)left)->sum.stack;
    struct result_stack b = (*(struct group *const *)right)->sum.stack;
    for (uint32_t i = a.depth; i-- > 0;) {
        const struct result_frame *x = results_frame(results, a.frames[i]);
        const struct result_frame *y = results_frame(results, b.frames[i]);
        if (x->line != y->line)
            return x->line < y->line ? -1 : 1;
        if (!x->function && x->offset != y->offset)
            return x->offset < y->offset ? -1 : 1;
    }
    return 0;
}

/* From the key of some functions to the unmatched groups that have them. */
static GHashTable *list_leftovers(const struct side_of_match *side)
{
    GHashTable *lists = table_by_key((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < side->listed->len; i++) {
        struct group *group = side->listed->pdata[i];
        if (group->partner)
            continue;
        g_autoptr(GBytes) key = key_of(group->sum.stack, side->functions);
        GPtrArray *list = g_hash_table_lookup(lists, key);
        if (!list)
            g_hash_table_insert(lists, g_steal_pointer(&key), list = g_ptr_array_new());
        g_ptr_array_add(list, group);
    }
    return lists;
}

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

/* Calls were added or taken away, so each of the fewer goes with the one that is most like it. */
static void pair_by_size(const GPtrArray *fewer, const GPtrArray *more)
{
    for (guint i = 0; i < fewer->len; i++) {
        struct group *group = fewer->pdata[i], *nearest = NULL;
        for (guint j = 0; j < more->len; j++) {
            struct group *other = more->pdata[j];
            if (!other->partner && (!nearest || distance(other->sum.bytes, group->sum.bytes) <
                                                    distance(nearest->sum.bytes, group->sum.bytes)))
                nearest = other;
        }
        if (nearest)
            pair(group, nearest);
    }
}

static void match_functions(const struct side_of_match *sides)
{
    g_autoptr(GHashTable) before = list_leftovers(&sides[BEFORE]);
    g_autoptr(GHashTable) after = list_leftovers(&sides[AFTER]);
    GHashTableIter lists;
    g_hash_table_iter_init(&lists, after);
    for (void *key, *list; g_hash_table_iter_next(&lists, &key, &list);) {
        GPtrArray *earlier = g_hash_table_lookup(before, key), *later = list;
        if (earlier && earlier->len == later->len) {
            g_ptr_array_sort_with_data(earlier, by_lines, (void *)sides[BEFORE].results);
            g_ptr_array_sort_with_data(later, by_lines, (void *)sides[AFTER].results);
            for (guint i = 0; i < later->len; i++)
                pair(earlier->pdata[i], later->pdata[i]);
        } else if (earlier && (uint64_t)earlier->len * later->len <= MOST_COMPARISONS) {
            bool has_fewer = earlier->len < later->len;
            pair_by_size(has_fewer ? earlier : later, has_fewer ? later : earlier);
        }
    }
}

static uint64_t excess(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

/* By how much the group exceeds its partner. */
static struct result_site excess_of(const struct group *group)
{
    struct result_site site = group->sum;
    if (group->partner) {
        const struct result_site *other = &group->partner->sum;
        site.hits = excess(site.hits, other->hits);
        site.bytes = excess(site.bytes, other->bytes);
        site.held.live_bytes = excess(site.held.live_bytes, other->held.live_bytes);
        site.held.live_blocks = excess(site.held.live_blocks, other->held.live_blocks);
        site.held.peak_bytes = excess(site.held.peak_bytes, other->held.peak_bytes);
    }
    return site;
}

/* Of struct result_site: where this side weighs more than the other. */
static GArray *list_excesses(const struct side_of_match *side, enum site_weight weight,
                             struct weight_change *change)
{
    GArray *sites = g_array_new(FALSE, FALSE, sizeof(struct result_site));
    for (guint i = 0; i < side->listed->len; i++) {
        const struct group *group = side->listed->pdata[i];
        struct result_site site = excess_of(group);
        change->total = count_sum(change->total, site_weight(&group->sum, weight));
        change->excess = count_sum(change->excess, site_weight(&site, weight));
        if (site_weight(&site, weight) > 0)
            g_array_append_val(sites, site);
    }
    change->stacks = sites->len;
    return sites;
}

static struct results *results_of(const struct results *after, const GArray *sites, bool has_frees)
{
    struct results *growth =
        results_new("sites", after->commands->len ? after->commands->pdata[0] : NULL);
    growth->id_scheme = after->id_scheme;
    growth->is_growth = true;
    growth->sources = after->sources;
    g_array_set_size(growth->runs, 0);
    for (guint i = 0; i < after->runs->len; i++)
        results_add_run(growth, g_array_index(after->runs, struct result_run, i));
    growth->held.is_known = has_frees;
    for (guint i = 0; i < after->frames->len; i++) /* so each keeps its index */
        results_add_frame(growth, results_frame(after, i));
    for (guint i = 0; i < sites->len; i++) {
        struct result_site site = g_array_index(sites, struct result_site, i);
        if (!has_frees)
            site.held = (struct result_holding){0};
        results_add_site(growth, &site);
        growth->allocations = count_sum(growth->allocations, site.hits);
        holding_add(&growth->held, site.held);
    }
    return growth;
}

static bool is_nothing(const struct result_site *site)
{
    return !site->hits && !site->bytes && !site->held.live_bytes && !site->held.peak_bytes;
}

/* The stack of a group that only `before` has is made of that side's frames. */
static void add_change(struct results *growth, GArray *declines, const struct results *owner,
                       struct result_site gain, struct result_site decline)
{
    if (is_nothing(&gain) && is_nothing(&decline))
        return;
    g_autofree uint32_t *frames = g_new(uint32_t, gain.stack.depth);
    for (uint32_t i = 0; i < gain.stack.depth; i++)
        frames[i] = results_add_frame(growth, results_frame(owner, gain.stack.frames[i]));
    gain.stack.frames = frames;
    while (results_find_site(growth, gain.id)) /* the two sides have named one site differently */
        gain.id++;
    results_add_site(growth, &gain);
    g_array_append_val(declines, decline);
}

static GArray *add_every_change(struct results *growth, const struct side_of_match *sides)
{
    GArray *declines = g_array_new(FALSE, FALSE, sizeof(struct result_site));
    for (guint i = 0; i < sides[AFTER].listed->len; i++) {
        const struct group *group = sides[AFTER].listed->pdata[i];
        add_change(growth, declines, sides[AFTER].results, excess_of(group),
                   group->partner ? excess_of(group->partner) : (struct result_site){0});
    }
    for (guint i = 0; i < sides[BEFORE].listed->len; i++) {
        const struct group *group = sides[BEFORE].listed->pdata[i];
        if (!group->partner)
            add_change(growth, declines, sides[BEFORE].results,
                       (struct result_site){.id = group->sum.id, .stack = group->sum.stack},
                       group->sum);
    }
    return declines;
}

struct results *growth_between(const struct results *before, const struct results *after,
                               enum site_weight weight, char **summary, GArray **declines)
{
    struct side_of_match sides[SIDES] = {{.results = before}, {.results = after}};
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (enum side side = BEFORE; side < SIDES; side++) {
        number_frames(&sides[side], numbers);
        group_sites(&sides[side]);
    }
    match_lines(sides);
    match_functions(sides);

    struct weight_change changes[SIDES] = {0};
    g_array_unref(list_excesses(&sides[BEFORE], weight, &changes[BEFORE]));
    g_autoptr(GArray) grown = list_excesses(&sides[AFTER], weight, &changes[AFTER]);
    g_array_sort_with_data(grown, sites_by_weight, &weight);
    *summary = wording_change(weight, changes[BEFORE], changes[AFTER]);
    if (declines)
        g_array_set_size(grown, 0);
    struct results *growth =
        results_of(after, grown, before->held.is_known && after->held.is_known);
    if (declines)
        *declines = add_every_change(growth, sides);
    for (enum side side = BEFORE; side < SIDES; side++) {
        const GPtrArray *unseen = sides[side].results->unseen;
        for (guint i = 0; i < unseen->len; i++)
            results_add_unseen(growth, unseen->pdata[i]);
        g_hash_table_unref(sides[side].groups);
        g_ptr_array_unref(sides[side].listed);
        g_free(sides[side].lines);
        g_free(sides[side].functions);
    }
    return growth;
}
