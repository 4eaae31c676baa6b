/* Reads a table's stacks in the order in which they were stored. Most then link to the one before,
 * so only their few inner frames are read. */
#include "site_stream.h"

#include "table_reader.h"

/* One site in so many shows which frames are common. */
enum {
    SAMPLE_STEP = 61
};

/* One table_frame of a stack. */
struct step {
    struct table_frame *frame;
    table_ref next; /* the ref of the word after its own */
    uint32_t depth; /* once it is in the path: in result frames, with all outer ones */
};

struct site_stream {
    const struct site_table *table;
    const GPtrArray *sites;
    struct table_names *names;
    uint32_t path_depth, inner_depth;
    struct step path[TABLE_MAX_DEPTH];  /* the stack before, outermost first */
    struct step inner[TABLE_MAX_DEPTH]; /* what the present one adds, innermost first */
    uint32_t frames[TABLE_MAX_DEPTH];   /* the path's, which end where this array does */
};

static gint by_uses(gconstpointer left, gconstpointer right, void *uses)
{
    guint a = GPOINTER_TO_UINT(g_hash_table_lookup(uses, *(void *const *)left));
    guint b = GPOINTER_TO_UINT(g_hash_table_lookup(uses, *(void *const *)right));
    return (a < b) - (a > b);
}

/* Naming the common frames first gives them the shortest indexes, which makes a results file a
 * third smaller. */
static void name_common_frames_first(const struct site_stream *stream)
{
    g_autoptr(GHashTable) uses = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    for (guint i = 0; i < stream->sites->len; i += SAMPLE_STEP) {
        table_ref word = ((const struct table_site *)stream->sites->pdata[i])->stack;
        struct table_frame *frame;
        for (int left = TABLE_MAX_DEPTH; left && (frame = table_next_frame(stream->table, &word));
             left--) {
            guint count = GPOINTER_TO_UINT(g_hash_table_lookup(uses, frame));
            if (g_hash_table_insert(uses, frame, GUINT_TO_POINTER(count + 1)))
                g_ptr_array_add(frames, frame);
        }
    }
    g_ptr_array_sort_with_data(frames, by_uses, uses);
    for (guint i = 0; i < frames->len; i++)
        table_names_frame(stream->names, stream->table, frames->pdata[i]);
}

struct site_stream *site_stream_new(const struct site_table *table, const GPtrArray *sites,
                                    struct table_names *names)
{
    struct site_stream *stream = g_new0(struct site_stream, 1);
    stream->table = table;
    stream->sites = sites;
    stream->names = names;
    name_common_frames_first(stream);
    return stream;
}

/* Drops the steps inside the one with this `next`, or all. Returns whether any is left. */
static bool cut_path_at(struct site_stream *stream, table_ref next)
{
    while (stream->path_depth && stream->path[stream->path_depth - 1].next != next)
        stream->path_depth--;
    return stream->path_depth > 0;
}

/* Reads until the stack ends or links into the path, and leaves of the path what it shares. */
static void read_inner_frames(struct site_stream *stream, table_ref word)
{
    for (stream->inner_depth = 0; stream->inner_depth < TABLE_MAX_DEPTH;) {
        table_ref adjacent = word + sizeof word;
        struct table_frame *frame = table_next_frame(stream->table, &word);
        if (!frame)
            break;
        if (word != adjacent && cut_path_at(stream, word))
            return;
        stream->inner[stream->inner_depth++] = (struct step){.frame = frame, .next = word};
    }
    stream->path_depth = 0;
}

static struct result_site get_site(void *context, guint index)
{
    struct site_stream *stream = context;
    const struct table_site *site = stream->sites->pdata[index];
    read_inner_frames(stream, site->stack);
    uint32_t depth = stream->path_depth ? stream->path[stream->path_depth - 1].depth : 0;
    uint32_t *const end = stream->frames + TABLE_MAX_DEPTH;
    while (stream->inner_depth) {
        struct step step = stream->inner[--stream->inner_depth];
        struct result_stack named = table_names_frame(stream->names, stream->table, step.frame);
        if (stream->path_depth == TABLE_MAX_DEPTH || named.depth > TABLE_MAX_DEPTH - depth)
            break;
        step.depth = depth += named.depth;
        for (uint32_t i = 0; i < named.depth; i++)
            (end - depth)[i] = named.frames[i];
        stream->path[stream->path_depth++] = step;
    }
    return table_names_site(site, (struct result_stack){end - depth, depth});
}

struct site_source site_stream_source(struct site_stream *stream)
{
    return (struct site_source){stream->sites->len, get_site, stream};
}
