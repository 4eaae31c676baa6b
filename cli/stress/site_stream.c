/* Reads a table's stacks in the order in which they were stored. Most then link to the one before,
 * so only their few inner frames are read and kept. */
#include "site_stream.h"

#include "table_reader.h"

#include <string.h>

/* How a site's stack differs from the one before it, in result frames. */
struct change {
    uint32_t kept;  /* outer ones */
    uint32_t added; /* inner ones */
};

struct site_stream {
    const GPtrArray *sites;
    struct change *changes;
    GArray *added; /* the frames' indexes, for one change after the other */
    size_t added_used;
    uint32_t max_depth;
    uint32_t *stack; /* the latest one ends where this array does, at `max_depth` */
};

/* One table_frame of a stack. */
struct step {
    table_ref next; /* the place after its word */
    uint32_t count; /* of result frames: in `inner` its own, in `path` with all outer ones */
};

struct path_reader {
    const struct site_table *table;
    struct table_names *names;
    uint32_t path_depth, inner_depth;
    struct step path[TABLE_MAX_DEPTH];  /* the stack before, outermost first */
    struct step inner[TABLE_MAX_DEPTH]; /* what the present one adds, innermost first */
};

/* Drops the steps inside the one with this `next`, or all. Returns whether any is left. */
static bool cut_path_at(struct path_reader *reader, table_ref next)
{
    while (reader->path_depth && reader->path[reader->path_depth - 1].next != next)
        reader->path_depth--;
    return reader->path_depth > 0;
}

static uint32_t frames_in_path(const struct path_reader *reader)
{
    return reader->path_depth ? reader->path[reader->path_depth - 1].count : 0;
}

/* Reads until the stack ends or links into the path, and leaves of the path what it shares. */
static void read_inner_frames(struct path_reader *reader, table_ref place, GArray *indexes)
{
    for (reader->inner_depth = 0; reader->inner_depth < TABLE_MAX_DEPTH;) {
        table_ref adjacent = place + sizeof place;
        struct table_frame *frame = table_next_frame(reader->table, &place);
        if (!frame)
            break;
        if (place != adjacent && cut_path_at(reader, place))
            return;
        struct result_stack named = table_names_frame(reader->names, reader->table, frame);
        reader->inner[reader->inner_depth++] = (struct step){place, named.depth};
        g_array_append_vals(indexes, named.frames, named.depth);
    }
    reader->path_depth = 0;
}

static struct change read_stack(struct path_reader *reader, table_ref place, GArray *indexes)
{
    guint before = indexes->len;
    read_inner_frames(reader, place, indexes);
    struct change change = {frames_in_path(reader), indexes->len - before};
    while (reader->inner_depth && reader->path_depth < TABLE_MAX_DEPTH) {
        struct step step = reader->inner[--reader->inner_depth];
        step.count += frames_in_path(reader);
        reader->path[reader->path_depth++] = step;
    }
    return change;
}

struct site_stream *site_stream_new(const struct site_table *table, const GPtrArray *sites,
                                    struct table_names *names)
{
    struct path_reader *reader = g_new0(struct path_reader, 1);
    reader->table = table;
    reader->names = names;
    struct site_stream *stream = g_new(struct site_stream, 1);
    *stream = (struct site_stream){
        .sites = sites,
        .changes = g_new(struct change, sites->len),
        .added = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
    };
    for (guint i = 0; i < sites->len; i++) {
        const struct table_site *site = sites->pdata[i];
        struct change change = read_stack(reader, site->stack, stream->added);
        stream->changes[i] = change;
        stream->max_depth = MAX(stream->max_depth, change.kept + change.added);
    }
    g_free(reader);
    stream->stack = g_new(uint32_t, stream->max_depth + 1); /* never null */
    return stream;
}

void site_stream_free(struct site_stream *stream)
{
    if (!stream)
        return;
    g_free(stream->changes);
    g_array_unref(stream->added);
    g_free(stream->stack);
    g_free(stream);
}

static struct result_site get_site(void *context, guint index)
{
    struct site_stream *stream = context;
    struct change change = stream->changes[index];
    uint32_t depth = change.kept + change.added;
    uint32_t *frames = stream->stack + stream->max_depth - depth;
    if (change.added)
        memcpy(frames, &g_array_index(stream->added, uint32_t, stream->added_used),
               change.added * sizeof *frames);
    stream->added_used += change.added;
    return table_names_site(stream->sites->pdata[index], (struct result_stack){frames, depth});
}

struct site_source site_stream_source(struct site_stream *stream)
{
    return (struct site_source){stream->sites->len, get_site, stream};
}
