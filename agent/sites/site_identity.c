/* Makes a site's id from its frames. Stored ids depend on every detail here: a change needs a new
 * RESULTS_ID_SCHEME. */
#include "site_identity.h"

#include "scope.h"
#include "stack_store.h"

#include <limits.h>
#include <xxhash.h>

/* Keys of frames, outermost first. */
struct key_path {
    uint64_t *keys;
    size_t count;
};

/* The path's length up to and including `key`, or 0 if it lacks that. A key that comes again is
 * usually near the end. */
static size_t length_through(const struct key_path *path, uint64_t key)
{
    size_t length = path->count;
    while (length && path->keys[length - 1] != key)
        length--;
    return length;
}

/* Under stress, recursion is folded: a frame that comes again cuts the path back to where that
 * frame first stood. The same code then runs at one site, however deep the data that it works
 * on. */
static void fold_recursion(struct key_path *path)
{
    enum {
        MET_BITS = 1024
    };
    uint8_t met[MET_BITS / CHAR_BIT] = {0}; /* spares most keys the search */
    struct key_path folded = {path->keys, 0};
    for (size_t i = 0, all = path->count; i < all; i++) {
        size_t bit = path->keys[i] % MET_BITS;
        uint8_t mask = (uint8_t)(1 << bit % CHAR_BIT);
        size_t length = met[bit / CHAR_BIT] & mask ? length_through(&folded, path->keys[i]) : 0;
        met[bit / CHAR_BIT] |= mask;
        if (length)
            folded.count = length;
        else
            folded.keys[folded.count++] = path->keys[i];
    }
    path->count = folded.count;
}

/* xxHash allows for null, so the analyzer has to be told that there is none. */
__attribute__((nonnull)) static uint64_t hash_keys(const uint64_t *keys, size_t count,
                                                   uint64_t seed)
{
    return XXH64(keys, count * sizeof *keys, seed);
}

/* A run of generated frames counts as its outermost one. */
static struct key_path native_path(struct workspace *workspace)
{
    struct key_path path = {workspace->folded, 0};
    uint32_t outer_flags = 0;
    for (size_t i = workspace->native_count; i-- > 0;) {
        uint32_t flags = workspace->native[i].flags;
        if (!(flags & outer_flags & SHAKE_FRAME_GENERATED))
            path.keys[path.count++] = workspace->native_keys[i];
        outer_flags = flags;
    }
    return path;
}

static uint64_t hash_native(struct workspace *workspace, uint64_t seed)
{
    struct key_path path = native_path(workspace);
    if (!agent_is_stressing())
        return hash_keys(path.keys, path.count, seed);
    fold_recursion(&path);

    /* An extension that calls back into its interpreter lies inside a fold, but still counts. */
    struct native_stack stack = {workspace->native, workspace->native_count};
    const struct shake_frame *extension = scope_extension_frame(stack);
    uint64_t key = extension ? workspace->native_keys[extension - stack.frames] : 0;
    return hash_keys(path.keys, path.count,
                     extension && !length_through(&path, key) ? seed ^ key : seed);
}

static uint64_t hash_managed(struct workspace *workspace, uint64_t seed)
{
    struct key_path path = {workspace->folded, workspace->managed_count};
    for (size_t i = 0; i < path.count; i++)
        path.keys[i] = workspace->named[i].id_part;
    if (agent_is_stressing())
        fold_recursion(&path);
    return path.count ? hash_keys(path.keys, path.count, seed) : seed;
}

static bool is_in_callback(const struct workspace *workspace)
{
    struct native_stack stack = {workspace->native, workspace->native_count};
    uintptr_t managed = workspace->managed_count ? workspace->managed[0].sp : 0;
    const struct shake_frame *extension = managed ? scope_extension_frame(stack) : NULL;
    return extension && managed < extension->sp;
}

static bool is_by_extension(const struct workspace *workspace)
{
    const size_t most_frames = 3; /* ruby_xmalloc takes two */
    size_t depth = workspace->native_count < most_frames ? workspace->native_count : most_frames;
    return scope_extension_frame((struct native_stack){workspace->native, depth}) != NULL;
}

static void describe(struct table_site *site, struct workspace *workspace, bool in_scope)
{
    workspace_locate_managed(workspace);
    site->left_out = !in_scope;
    site->in_callback = in_scope && agent_is_stressing() && is_in_callback(workspace);
    site->by_extension = agent.orders.tracking == TRACK_HOLDERS && is_by_extension(workspace);
    site->end = (uint8_t)workspace->end;
    atomic_store_explicit(&site->stack, stack_store(workspace), memory_order_release);
}

/* New sites come in runs. A search of the index waits for memory, so the record is made during that
 * wait, and is wasted if the site turns out to be known. */
static struct table_site *add_as_if_new(struct workspace *workspace, uint64_t id, bool in_scope)
{
    struct site_table *table = agent.table;
    site_table_prefetch(table, &table->sites, id);
    struct table_site *site = site_table_allocate(table, sizeof *site);
    if (!site)
        return NULL;
    site->key = id;
    describe(site, workspace, in_scope);
    struct table_site *first = site_table_insert(table, &table->sites, site);
    workspace->last_site_was_new = first == site;
    return first;
}

struct table_site *site_identify(struct workspace *workspace, bool in_scope)
{
    if (workspace->native_count > agent.depth) {
        workspace->native_count = agent.depth;
        workspace->end = SHAKE_END_TRUNCATED;
    }
    if (!workspace_name_managed(workspace))
        return NULL;

    /* One native stack can be met both in and out of scope. Those are two sites. */
    uint64_t id = hash_managed(workspace, hash_native(workspace, !in_scope));
    struct table_site *site;
    if (workspace->last_site_was_new && (site = add_as_if_new(workspace, id, in_scope)))
        return site;
    struct site_table *table = agent.table;
    site = agent.orders.records_all ? site_table_site(table, id)
                                    : site_table_find(table, &table->sites, id);
    if (site && !site->stack) {
        describe(site, workspace, in_scope);
        workspace->last_site_was_new = agent.mode == AGENT_SITES;
    }
    return site;
}
