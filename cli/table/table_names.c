/* Names a site table's frames. */
#include "table_names.h"

#include "table_reader.h"
#include "unwind/symbols/symbolizer.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The result frames that one table frame stands for: a run of `indexes`. */
struct frame_list {
    uint64_t key; /* the table frame's */
    uint32_t first, count;
};

struct table_names {
    struct results *results;
    GHashTable *symbolizers; /* by a module's key */
    GHashTable *known;       /* from a frame's key to its number in `lists` */
    GArray *lists;           /* of struct frame_list; numbered from 1 */
    GArray *indexes;
    GArray *stack;
};

struct table_names *table_names_new(struct results *results)
{
    struct table_names *names = g_new(struct table_names, 1);
    *names = (struct table_names){
        .results = results,
        .symbolizers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)symbolizer_close),
        .known = g_hash_table_new(NULL, NULL),
        .lists = g_array_new(FALSE, FALSE, sizeof(struct frame_list)),
        .indexes = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .stack = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
    };
    return names;
}

void table_names_free(struct table_names *names)
{
    g_hash_table_unref(names->symbolizers);
    g_hash_table_unref(names->known);
    g_array_unref(names->lists);
    g_array_unref(names->indexes);
    g_array_unref(names->stack);
    g_free(names);
}

static struct symbolizer *open_module(const struct site_table *table,
                                      const struct table_module *module)
{
    const char *path = table_text(table, module->path);
    const void *copy = table_record(table, module->copy, module->copy_size);
    if (!path)
        return copy ? symbolizer_open_image(copy, module->copy_size) : NULL;
    if (!copy)
        return symbolizer_open(path, &module->file);

    int file = memfd_create("module", MFD_CLOEXEC);
    bool is_written = file >= 0 && write(file, copy, module->copy_size) == module->copy_size;
    /* The copy has another inode, and needs no checking. */
    const struct file_identity *identity =
        is_written && !module->file.build_id_size ? NULL : &module->file;
    struct symbolizer *symbolizer =
        symbolizer_open_descriptor(is_written ? file : -1, path, identity);
    if (file >= 0)
        close(file);
    return symbolizer;
}

static struct symbolizer *symbolizer_of(struct table_names *names, const struct site_table *table,
                                        const struct table_module *module)
{
    void *key = GSIZE_TO_POINTER(module->key), *symbolizer;
    if (!g_hash_table_lookup_extended(names->symbolizers, key, NULL, &symbolizer)) {
        symbolizer = open_module(table, module);
        g_hash_table_insert(names->symbolizers, key, symbolizer);
    }
    return symbolizer;
}

static struct frame_list *list_entry(const struct table_names *names, uint32_t number)
{
    return &g_array_index(names->lists, struct frame_list, number - 1);
}

static uint32_t new_list(struct table_names *names, const struct table_frame *frame)
{
    struct frame_list list = {.key = frame->key, .first = names->indexes->len};
    return g_array_append_val(names->lists, list)->len;
}

/* Only the newest list can grow, so `list` must be that one. */
static void add_to_list(struct table_names *names, uint32_t list, const struct result_frame *frame)
{
    uint32_t index = results_add_frame(names->results, frame);
    g_array_append_val(names->indexes, index);
    list_entry(names, list)->count++;
}

static void name_machine_code(struct table_names *names, const struct site_table *table,
                              const struct table_frame *frame, uint32_t list, bool reads_module)
{
    const struct table_module *module = table_record(table, frame->module, sizeof *module);
    bool is_native = frame->kind == TABLE_FRAME_NATIVE;
    struct source_frame sources[SYMBOLIZER_MAX_FRAMES];
    bool is_tail_call = frame->flags & TABLE_FRAME_TAIL_CALL;
    size_t count = symbolizer_lookup(
        module && reads_module ? symbolizer_of(names, table, module) : NULL, frame->address,
        frame->flags & SHAKE_FRAME_EXACT_PC, sources, is_tail_call ? 1 : G_N_ELEMENTS(sources));
    for (const struct source_frame *source = sources; source < sources + count; source++) {
        struct result_frame named = {
            .kind = is_native ? RESULT_FRAME_NATIVE : RESULT_FRAME_JIT,
            .function = source->function ? source->function : table_text(table, frame->function),
            .file = source->file,
            .line = is_tail_call ? 0 : source->line,
            .module = module ? table_text(table, module->path) : NULL,
            .offset = is_native ? frame->address : 0,
            .inlined = source->inlined,
            .guessed = frame->flags & SHAKE_FRAME_GUESSED,
            .tail_call = is_tail_call,
        };
        add_to_list(names, list, &named);
    }
}

static uint32_t list_of(struct table_names *names, const struct site_table *table,
                        const struct table_frame *frame)
{
    void *key = GSIZE_TO_POINTER(frame->key);
    uint32_t list = GPOINTER_TO_UINT(g_hash_table_lookup(names->known, key));
    if (list)
        return list;
    list = new_list(names, frame);
    g_hash_table_insert(names->known, key, GUINT_TO_POINTER(list));
    if (frame->kind == TABLE_FRAME_MANAGED)
        add_to_list(names, list,
                    &(struct result_frame){.kind = RESULT_FRAME_MANAGED,
                                           .function = table_text(table, frame->function),
                                           .file = table_text(table, frame->file),
                                           .line = frame->line});
    else
        name_machine_code(names, table, frame, list, true);
    return list;
}

static struct result_stack list_at(const struct table_names *names, uint32_t number)
{
    const struct frame_list *list = list_entry(names, number);
    return (struct result_stack){&g_array_index(names->indexes, uint32_t, list->first),
                                 list->count};
}

struct result_stack table_names_frame(struct table_names *names, const struct site_table *table,
                                      struct table_frame *frame)
{
    uint32_t number = frame->names; /* which the program may have overwritten */
    if (!number || number > names->lists->len || list_entry(names, number)->key != frame->key)
        number = frame->names = list_of(names, table, frame);
    return list_at(names, number);
}

const char *table_names_variable(struct table_names *names, const struct site_table *table,
                                 const struct table_frame *frame)
{
    const struct table_module *module = table_record(table, frame->module, sizeof *module);
    if (!module)
        return NULL;
    char *name = symbolizer_name_variable(symbolizer_of(names, table, module), frame->address);
    g_autofree char *place = g_strdup_printf(
        "%s+0x%" PRIx64, basename(table_text(table, module->path) ?: ""), frame->address);
    const char *known = results_intern(names->results, name ? name : place);
    free(name);
    return known;
}

static struct result_stack locate_frame(struct table_names *names, const struct site_table *table,
                                        const struct table_frame *frame)
{
    uint32_t number = new_list(names, frame);
    name_machine_code(names, table, frame, number, false);
    return list_at(names, number);
}

/* A function that runs in a part of its own, such as its ".cold" one, only seems to have left. */
static bool is_shown_already(const struct table_names *names, uint32_t depth,
                             struct result_stack list)
{
    const struct result_frame *frame = results_frame(names->results, list.frames[0]);
    while (frame->tail_call && frame->function && depth-- > 0) {
        const struct result_frame *inner =
            results_frame(names->results, g_array_index(names->stack, uint32_t, depth));
        if (inner->module == frame->module && inner->function == frame->function &&
            !inner->tail_call)
            return true;
    }
    return false;
}

static struct result_stack name_if_own(struct table_names *names, const struct site_table *table,
                                       struct table_frame *frame)
{
    struct result_stack located = locate_frame(names, table, frame);
    bool is_own = results_frame_is_own(results_frame(names->results, located.frames[0]));
    return is_own ? table_names_frame(names, table, frame) : located;
}

/* Native frames after the first `named` get only their module and offset, unless they are the
 * user's own. */
static struct result_stack name_stack(struct table_names *names, const struct site_table *table,
                                      table_ref stack, uint32_t named)
{
    uint32_t depth = 0, count = 0;
    for (struct table_frame *frame;
         depth < TABLE_MAX_DEPTH && (frame = table_next_frame(table, &stack)); count++) {
        struct result_stack list = count >= named && frame->kind == TABLE_FRAME_NATIVE
                                       ? name_if_own(names, table, frame)
                                       : table_names_frame(names, table, frame);
        if (frame->flags & TABLE_FRAME_TAIL_CALL && is_shown_already(names, depth, list))
            continue;
        if (depth + list.depth > names->stack->len)
            g_array_set_size(names->stack, 2 * (depth + list.depth));
        for (uint32_t i = 0; i < list.depth; i++)
            g_array_index(names->stack, uint32_t, depth++) = list.frames[i];
    }
    return (struct result_stack){(const uint32_t *)(void *)names->stack->data, depth};
}

struct result_stack table_names_stack(struct table_names *names, const struct site_table *table,
                                      table_ref stack)
{
    return name_stack(names, table, stack, UINT32_MAX);
}

struct result_stack table_names_inner_frames(struct table_names *names,
                                             const struct site_table *table, table_ref stack,
                                             uint32_t count)
{
    uint32_t in_libc = results_own_frame(names->results, name_stack(names, table, stack, 0));
    return name_stack(names, table, stack, in_libc + count);
}

struct result_site table_names_site(const struct table_site *site, struct result_stack stack)
{
    return (struct result_site){
        .omission = site->left_out ? OMITTED_OUT_OF_SCOPE : OMITTED_NOT,
        .id = site->key,
        .hits = site->hits,
        .bytes = site->bytes,
        .end = shake_end_name(site->end),
        .stack = stack,
    };
}

struct result_site *table_names_add_site(struct table_names *names, const struct site_table *table,
                                         const struct table_site *site, bool with_stack)
{
    struct result_site *known = results_find_site(names->results, site->key);
    if (known && with_stack && !known->stack.depth)
        known->stack =
            results_copy_stack(names->results, table_names_stack(names, table, site->stack));
    if (known)
        return known;
    struct result_site added =
        table_names_site(site, table_names_stack(names, table, with_stack ? site->stack : 0));
    return results_add_site(names->results, &added);
}
