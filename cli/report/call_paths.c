/* The sites as paths of function names. Sorted paths are a call tree that needs no nodes. */
#include "call_paths.h"

#include "cli/results/safe_text.h"
#include "wording.h"

#include <string.h>

struct labelled_frame {
    struct call_label label;
    uint32_t frame;
};

static void clear_label(gpointer data)
{
    struct call_label *label = data;
    g_free(label->name);
    g_free(label->origin);
}

static gint compare_labels(gconstpointer left, gconstpointer right)
{
    const struct call_label *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    if (order == 0)
        order = strcmp(a->origin, b->origin);
    return order ? order : (int)a->kind - (int)b->kind;
}

static void label_frames(struct call_paths *paths, const struct results *results)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct labelled_frame));
    for (guint i = 0; i < results->frames->len; i++) {
        const struct result_frame *frame = results_frame(results, i);
        const char *origin = frame->module ? frame->module : frame->file;
        struct labelled_frame item = {
            {wording_frame(frame), safe_text(origin ? origin : "", TEXT_LINE), frame->kind}, i};
        g_array_append_val(all, item);
    }
    g_array_sort(all, compare_labels);

    const struct call_label *last = NULL;
    for (guint i = 0; i < all->len; i++) {
        struct labelled_frame *item = &g_array_index(all, struct labelled_frame, i);
        if (last && compare_labels(last, &item->label) == 0) {
            clear_label(&item->label);
        } else {
            last = &item->label;
            g_array_append_val(paths->labels, item->label);
        }
        paths->label_of_frame[item->frame] = paths->labels->len - 1;
    }
}

uint32_t call_paths_shared(const struct call_paths *paths, const struct result_site *a,
                           const struct result_site *b)
{
    uint32_t level = 0, limit = MIN(a->stack.depth, b->stack.depth);
    while (level < limit && call_paths_label(paths, a, level) == call_paths_label(paths, b, level))
        level++;
    return level;
}

static gint compare_paths(gconstpointer left, gconstpointer right, gpointer paths)
{
    const struct result_site *a = *(struct result_site *const *)left;
    const struct result_site *b = *(struct result_site *const *)right;
    uint32_t level = call_paths_shared(paths, a, b);
    if (level < a->stack.depth && level < b->stack.depth)
        return call_paths_label(paths, a, level) < call_paths_label(paths, b, level) ? -1 : 1;
    if (a->stack.depth != b->stack.depth)
        return a->stack.depth < b->stack.depth ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

struct call_paths call_paths_of(const struct results *results)
{
    struct call_paths paths = {
        .labels = g_array_new(false, false, sizeof(struct call_label)),
        .label_of_frame = g_new(uint32_t, results->frames->len),
        .sites = g_ptr_array_sized_new(results->sites->len),
    };
    g_array_set_clear_func(paths.labels, clear_label);
    label_frames(&paths, results);
    for (guint i = 0; i < results->sites->len; i++)
        g_ptr_array_add(paths.sites, results_site(results, i));
    g_ptr_array_sort_with_data(paths.sites, compare_paths, &paths);
    return paths;
}

void call_paths_free(struct call_paths *paths)
{
    g_array_unref(paths->labels);
    g_free(paths->label_of_frame);
    g_ptr_array_unref(paths->sites);
}
