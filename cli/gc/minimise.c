/* Shrinks a list of injections. A bug may need several together, so halving the list would lose
 * it. Instead the shortest failing prefix shows one injection that is needed: its last. That one is
 * kept, and the search goes on among those before it. */
#include "minimise.h"

/* The needed injections are most often among the last few, and a run with few is quick. */
enum {
    FIRST_WINDOW = 2,
    WINDOW_GROWTH = 6,
};

struct search {
    const GArray *all;
    GArray *needed;
    failure_test *fails;
    void *context;
};

static void *item_at(const GArray *list, guint index)
{
    return list->data + (size_t)index * g_array_get_element_size((GArray *)list);
}

static GArray *new_like(const GArray *list)
{
    return g_array_new(FALSE, FALSE, g_array_get_element_size((GArray *)list));
}

static bool fails_with_range(const struct search *search, guint first, guint end)
{
    g_autoptr(GArray) trial = new_like(search->all);
    g_array_append_vals(trial, item_at(search->all, first), end - first);
    g_array_append_vals(trial, search->needed->data, search->needed->len);
    return search->fails(trial, search->context);
}

/* Moves *first as close to `end` as it can cheaply, so that the range still fails. Returns false if
 * even the whole range does not: bisecting that would cost many long runs and tell nothing. */
static bool narrow_start(const struct search *search, guint *first, guint end)
{
    for (guint size = FIRST_WINDOW; size <= (end - *first) / 2; size *= WINDOW_GROWTH) {
        if (fails_with_range(search, end - size, end)) {
            *first = end - size;
            return true;
        }
    }
    return fails_with_range(search, *first, end);
}

/* The range fails, and its empty prefix does not. */
static guint shortest_failing_end(const struct search *search, guint first, guint end)
{
    guint passing = first;
    while (end - passing > 1) {
        guint middle = passing + (end - passing) / 2;
        if (fails_with_range(search, first, middle))
            end = middle;
        else
            passing = middle;
    }
    return end;
}

/* One collection can hide the effect of another, so the search may have kept too many. */
static void drop_needless(struct search *search)
{
    for (guint i = 0; i < search->needed->len && search->needed->len > 1;) {
        g_autofree void *dropped =
            g_memdup2(item_at(search->needed, i), g_array_get_element_size(search->needed));
        g_array_remove_index(search->needed, i);
        if (fails_with_range(search, 0, 0)) {
            i = 0;
        } else {
            g_array_insert_vals(search->needed, i, dropped, 1);
            i++;
        }
    }
}

GArray *minimise(const GArray *failing, failure_test *fails, void *context)
{
    struct search search = {failing, new_like(failing), fails, context};
    guint first = 0, end = failing->len;
    while (first < end) {
        if (search.needed->len == MINIMISE_MAX_NEEDED) {
            g_array_unref(search.needed);
            return NULL;
        }
        if (!narrow_start(&search, &first, end))
            return g_array_set_size(search.needed, 0);
        end = shortest_failing_end(&search, first, end) - 1;
        g_array_prepend_vals(search.needed, item_at(failing, end), 1);
        if (first < end && fails_with_range(&search, 0, 0))
            break;
    }
    drop_needless(&search);
    return search.needed;
}

GArray *minimise_to_last(const GArray *list, failure_test *fails, void *context)
{
    struct search search = {list, new_like(list), fails, context};
    guint first = 0;
    if (list->len && narrow_start(&search, &first, list->len))
        g_array_append_vals(search.needed, item_at(list, first),
                            shortest_failing_end(&search, first, list->len) - first);
    return search.needed;
}
