/* Makes a site's id from its frames. Stored ids depend on every detail here: a change needs a new
 * RESULTS_ID_SCHEME. */
#include "site_identity.h"

#include "scope.h"
#include "stack_store.h"

#include <xxhash.h>

/* Keys of frames, outermost first. */
struct key_path {
    uint64_t *keys;
    size_t count;
};

/* Stress folds recursion: a frame that comes again cuts the path back to its first place. The same
 * code then runs at one site, however deep the data that it works on. */
static inline void extend(struct key_path *path, uint64_t key)
{
    size_t place = agent_is_stressing() ? 0 : path->count;
    while (place < path->count && path->keys[place] != key)
        place++;
    path->keys[place] = key;
    path->count = place + 1;
}

static bool holds(const struct key_path *path, uint64_t key)
{
    for (size_t i = 0; i < path->count; i++)
        if (path->keys[i] == key)
            return true;
    return false;
}

static uint64_t hash_path(const struct key_path *path, uint64_t seed)
{
    return XXH64(path->keys, path->count * sizeof *path->keys, seed);
}

static bool is_generated(const struct workspace *workspace, size_t index)
{
    return index < workspace->native_count &&
           workspace->native[index].flags & SHAKE_FRAME_GENERATED;
}

static uint64_t hash_native(struct workspace *workspace, uint64_t seed)
{
    struct key_path path = {workspace->folded, 0};
    for (size_t i = workspace->native_count; i-- > 0;)
        if (!is_generated(workspace, i) || !is_generated(workspace, i + 1))
            extend(&path, workspace->native_keys[i]);

    /* An extension that calls back into its interpreter lies inside a fold, but still counts. */
    struct native_stack stack = {workspace->native, workspace->native_count};
    const struct shake_frame *extension =
        agent_is_stressing() ? scope_extension_frame(stack) : NULL;
    uint64_t key = extension ? workspace->native_keys[extension - stack.frames] : 0;
    return hash_path(&path, extension && !holds(&path, key) ? seed ^ key : seed);
}

static uint64_t hash_managed(struct workspace *workspace, uint64_t seed)
{
    struct key_path path = {workspace->folded, 0};
    for (size_t i = workspace->managed_count; i-- > 0;) {
        const struct table_frame *frame = site_table_at(agent.table, workspace->managed_records[i]);
        extend(&path, frame->offset);
    }
    return path.count ? hash_path(&path, seed) : seed;
}

static bool is_in_callback(const struct workspace *workspace)
{
    struct native_stack stack = {workspace->native, workspace->native_count};
    uintptr_t managed = workspace->managed_count ? workspace->managed[0].sp : 0;
    const struct shake_frame *extension = managed ? scope_extension_frame(stack) : NULL;
    return extension && managed < extension->sp;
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
    struct site_table *table = agent.table;
    struct table_site *site = agent.orders.records_all ? site_table_site(table, id)
                                                       : site_table_find(table, &table->sites, id);
    if (site && !site->stack) {
        workspace_place_managed(workspace);
        site->left_out = !in_scope;
        site->in_callback = in_scope && agent_is_stressing() && is_in_callback(workspace);
        site->end = (uint8_t)workspace->end;
        atomic_store_explicit(&site->stack, stack_store(workspace), memory_order_release);
    }
    return site;
}
