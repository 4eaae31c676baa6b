/* Everything in the process that can describe generated code. */
#include "jit_sources.h"

#include "debug_descriptor.h"
#include "libgcc_frames.h"
#include "unwind/modules/loaded_objects.h"
#include "unwind/modules/module_lookup.h"

#include <stdlib.h>
#include <xxhash.h>

struct source {
    struct source *next;
    const struct module *module;
    bool is_libgcc;
    uintptr_t start; /* of the memory that shows whether it is idle */
    size_t size;
    struct jit_watch *watch;
    struct jit_list list;
};

struct jit_watches jit_watches;
static struct source *sources;
static struct jit_watch *loader_watch; /* shows when dlopen has run */

static struct jit_watch *add_watch(uintptr_t start, size_t size)
{
    if (jit_watches.count == JIT_WATCH_LIMIT) {
        jit_watches.incomplete = true;
        return NULL;
    }
    struct jit_watch *watch = &jit_watches.watch[jit_watches.count];
    watch->start = start;
    watch->size = size;
    jit_watches.count++;
    return watch;
}

void jit_sources_start(const void *load_count)
{
    if (load_count)
        loader_watch = add_watch((uintptr_t)load_count, sizeof(uint64_t));
    jit_watches.incomplete = !loader_watch;
}

static void add_source(const struct module *module, uintptr_t start, size_t size,
                       uintptr_t descriptor)
{
    struct source *source = sources;
    while (source && (source->module != module || source->start != start))
        source = source->next;
    if (source || !(source = malloc(sizeof *source)))
        return;
    *source =
        (struct source){sources, module, !descriptor, start, size, .list.descriptor = descriptor};
    sources = source;

    if (module->permanent)
        source->watch = add_watch(start, size);
    else
        jit_watches.incomplete = true;
}

static void add_libgcc(const struct module *module)
{
    const struct module_data *data = module_data_of(module);
    for (size_t i = 0; i < data->module.segment_count; i++) {
        const ElfW(Phdr) *segment = &data->module.segments[i];
        uintptr_t base = module->bias + segment->p_vaddr, align = sizeof base - 1;
        uintptr_t start = (base + segment->p_filesz + align) & ~align;
        uintptr_t end = (base + segment->p_memsz) & ~align;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W && start < end)
            add_source(module, start, end - start, 0);
    }
}

static void search_module(void *unused, const struct module *module)
{
    (void)unused;
    uintptr_t descriptor = module_find_definition(module, "__jit_debug_descriptor");
    if (!descriptor) /* the name that runtime/debuginfo uses beside a JIT in the program */
        descriptor = module_find_export(module, "_Z22__jit_debug_descriptor");
    if (descriptor)
        add_source(module, descriptor + offsetof(struct debug_descriptor, first), sizeof descriptor,
                   descriptor);
    if (strncmp(basename(module->path), "libgcc_s", strlen("libgcc_s")) == 0)
        add_libgcc(module);
}

/* Looks for sources, if a module has been loaded since the last time. */
static void discover(void)
{
    if (!loader_watch) {
        loaded_objects_visit(search_module, NULL);
        return;
    }
    static struct object_bookmark bookmark;
    uint64_t loads = *(const _Atomic uint64_t *)loader_watch->start;
    uint64_t hash = XXH3_64bits(&loads, sizeof loads);
    if (hash != loader_watch->idle_hash &&
        loaded_objects_visit_new(&bookmark, loads, search_module, NULL))
        loader_watch->idle_hash = hash;
}

/* Reading what has taken an unloaded module's place is safe, and fails the readers' checks. So the
 * module itself need not be checked. */
static struct jit_entry *find_entry(uintptr_t address, struct jit_stamp *stamp)
{
    discover();
    struct jit_entry *entry = NULL;
    for (struct source *source = sources; source && !entry; source = source->next) {
        if (source->is_libgcc)
            continue;
        *stamp = source->list.has_seqlocks ? jit_stamp_read(source->list.descriptor)
                                           : (struct jit_stamp){0};
        entry = jit_list_find(&source->list, address);
    }
    return entry;
}

struct jit_entry *jit_sources_find_entry(uintptr_t address)
{
    return find_entry(address, &(struct jit_stamp){0});
}

enum lookup jit_sources_find_fde(uintptr_t address, struct fde *fde, uint32_t *origin,
                                 struct jit_stamp *stamp)
{
    struct jit_stamp before;
    struct jit_entry *entry = find_entry(address, &before);
    *origin = entry ? entry->origin : 0;
    enum lookup lookup = entry ? elf_tables_find_fde(&entry->tables, address, fde) : LOOKUP_ABSENT;
    if (lookup == LOOKUP_FOUND)
        *stamp = before;
    for (struct source *source = sources; source && lookup != LOOKUP_FOUND; source = source->next)
        if (source->is_libgcc && libgcc_frames_find(source->start, source->size, address, fde))
            lookup = LOOKUP_FOUND;
    return lookup;
}

static bool source_is_idle(const struct source *source, uint64_t *hash)
{
    if (source->is_libgcc)
        return libgcc_frames_are_none(source->start, source->size, hash);
    uintptr_t first_entry = 0;
    space_copy(&first_entry, source->start, sizeof first_entry);
    *hash = XXH3_64bits(&first_entry, sizeof first_entry);
    return !first_entry;
}

bool jit_sources_are_idle(void)
{
    discover();
    for (const struct source *source = sources; source; source = source->next) {
        uint64_t hash;
        if (!source_is_idle(source, &hash))
            return false;
        if (source->watch)
            source->watch->idle_hash = hash;
    }
    return true;
}
