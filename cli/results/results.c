/* Holds frames and sites. A site costs its struct, an index entry, and 4 bytes a frame. */
#include "results.h"

#include <string.h>

/* Large enough that the unused tail of a block does not matter. */
enum {
    BLOCK_SIZE = 256 * 1024
};

struct results_store {
    GStringChunk *strings;
    GHashTable *frame_indexes; /* by struct result_frame, whose strings are interned */
    GHashTable *site_indexes;  /* by the id itself, as a pointer */
    GPtrArray *blocks;
    char *unused;
    size_t unused_size;
};

const char *const result_frame_kind_names[] = {"native", "jit", "managed", NULL};
const char *const site_outcome_names[] = {"untested", "passed",     "error-exit", "aborted",
                                          "unsteady", "suppressed", "failed",     NULL};
const char *const site_omission_names[] = {"no",   "out-of-scope", "other-shard", "suppressed",
                                           "seen", "thinned",      "past-budget", NULL};
const char *const finding_kind_names[] = {"crash", "hang", "exit",      "use",
                                          "rule",  "leak", "sanitizer", NULL};

static guint hash_word(gconstpointer word)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return (guint)((uintptr_t)word * golden_ratio >> 32);
}

static guint hash_frame(gconstpointer key)
{
    const struct result_frame *frame = key;
    return hash_word(frame->function) + 3 * hash_word(frame->file) + 5 * hash_word(frame->module) +
           hash_word(GSIZE_TO_POINTER(frame->offset << 20 ^ frame->line));
}

static gboolean frames_equal(gconstpointer left, gconstpointer right)
{
    const struct result_frame *a = left, *b = right;
    return a->function == b->function && a->file == b->file && a->module == b->module &&
           a->source == b->source && a->offset == b->offset && a->line == b->line &&
           a->kind == b->kind && a->inlined == b->inlined && a->guessed == b->guessed &&
           a->tail_call == b->tail_call;
}

struct results *results_new(const char *mode, char *const *command)
{
    struct results *results = g_new(struct results, 1);
    *results = (struct results){
        .commands = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
        .runs = g_array_new(false, false, sizeof(struct result_run)),
        .id_scheme = RESULTS_ID_SCHEME,
        .unseen = g_ptr_array_new(),
        .frames = g_array_new(false, false, sizeof(struct result_frame)),
        .sites = g_array_new(false, false, sizeof(struct result_site)),
        .findings = g_array_new(false, false, sizeof(struct result_finding)),
        .extensions = g_ptr_array_new_with_free_func((GDestroyNotify)results_extension_free),
        .sensitive = g_array_new(false, false, sizeof(struct result_test)),
        .store = g_new(struct results_store, 1),
    };
    *results->store = (struct results_store){
        .strings = g_string_chunk_new(BLOCK_SIZE),
        .frame_indexes = g_hash_table_new(hash_frame, frames_equal),
        .site_indexes = g_hash_table_new(hash_word, NULL),
        .blocks = g_ptr_array_new_with_free_func(g_free),
    };
    results->mode = results_intern(results, mode);
    if (command) {
        g_ptr_array_add(results->commands, g_strdupv((char **)command));
        results_add_run(results, (struct result_run){.mode = mode, .command = command});
    }
    return results;
}

void results_free(struct results *results)
{
    if (!results)
        return;
    g_ptr_array_unref(results->store->blocks);
    g_hash_table_unref(results->store->site_indexes);
    g_hash_table_unref(results->store->frame_indexes);
    g_string_chunk_free(results->store->strings);
    g_free(results->store);
    g_array_unref(results->findings);
    g_array_unref(results->sites);
    g_array_unref(results->frames);
    g_array_unref(results->sensitive);
    g_ptr_array_unref(results->extensions);
    g_ptr_array_unref(results->unseen);
    g_array_unref(results->runs);
    g_ptr_array_unref(results->commands);
    g_free(results);
}

void *results_allocate(struct results *results, size_t size)
{
    struct results_store *store = results->store;
    size = (size + sizeof(uint64_t) - 1) & -sizeof(uint64_t);
    if (!store->unused || size > store->unused_size) {
        store->unused_size = MAX(size, BLOCK_SIZE);
        store->unused = g_malloc(store->unused_size);
        g_ptr_array_add(store->blocks, store->unused);
    }
    store->unused += size;
    store->unused_size -= size;
    return store->unused - size;
}

struct result_stack results_copy_stack(struct results *results, struct result_stack stack)
{
    if (stack.depth == 0)
        return (struct result_stack){0};
    size_t size = stack.depth * sizeof *stack.frames;
    stack.frames = memcpy(results_allocate(results, size), stack.frames, size);
    return stack;
}

const char *results_intern(struct results *results, const char *text)
{
    return text ? g_string_chunk_insert_const(results->store->strings, text) : NULL;
}

void results_add_unseen(struct results *results, const char *text)
{
    char *copy = (char *)results_intern(results, text);
    if (!g_ptr_array_find(results->unseen, copy, NULL))
        g_ptr_array_add(results->unseen, copy);
}

uint32_t results_add_frame(struct results *results, const struct result_frame *frame)
{
    struct result_frame own = *frame;
    own.function = results_intern(results, frame->function);
    own.file = results_intern(results, frame->file);
    own.module = results_intern(results, frame->module);
    own.source = results_intern(results, frame->source);

    gpointer known;
    if (g_hash_table_lookup_extended(results->store->frame_indexes, &own, NULL, &known))
        return GPOINTER_TO_UINT(known);

    uint32_t index = results->frames->len;
    struct result_frame *key = results_allocate(results, sizeof own);
    *key = own;
    g_hash_table_insert(results->store->frame_indexes, key, GUINT_TO_POINTER(index));
    g_array_append_val(results->frames, own);
    return index;
}

static bool is_installed(const char *path)
{
    static const char *const starts[] = {"/lib",        "/usr/lib",          "/usr/local/lib",
                                         "/usr/share/", "/usr/local/share/", "/usr/include/",
                                         "<frozen ",    "<internal:",        "/rustc/"};
    static const char *const parts[] = {"/lib/python", "/lib/ruby/", "/gems/", "/lib/R/",
                                        "/include/c++/"};
    for (size_t i = 0; path && i < G_N_ELEMENTS(starts); i++)
        if (g_str_has_prefix(path, starts[i]))
            return true;
    for (size_t i = 0; path && i < G_N_ELEMENTS(parts); i++)
        if (strstr(path, parts[i]))
            return true;
    return false;
}

bool results_frame_is_own(const struct result_frame *frame)
{
    return results_frame_is_users(frame) && !is_installed(frame->module) &&
           !is_installed(frame->file);
}

struct result_site *results_find_site(const struct results *results, uint64_t id)
{
    gpointer index;
    if (!g_hash_table_lookup_extended(results->store->site_indexes, GSIZE_TO_POINTER(id), NULL,
                                      &index))
        return NULL;
    return results_site(results, GPOINTER_TO_UINT(index));
}

struct result_site *results_add_site(struct results *results, const struct result_site *site)
{
    struct result_site *known = results_find_site(results, site->id);
    if (known)
        return known;

    struct result_site own = *site;
    own.end = results_intern(results, site->end);
    own.stack = results_copy_stack(results, site->stack);
    own.aborted_at = results_copy_stack(results, site->aborted_at);
    uint32_t index = results->sites->len;
    g_hash_table_insert(results->store->site_indexes, GSIZE_TO_POINTER(own.id),
                        GUINT_TO_POINTER(index));
    g_array_append_val(results->sites, own);
    return results_site(results, index);
}
