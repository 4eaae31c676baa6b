/* Searches objects, blocks from malloc and global variables for an address. Stacks and the
 * runtime's own memory are left out, since they are full of stale pointers. */
#include "holders.h"

#include "agent/sites/frame_records.h"

#include <gnu/libc-version.h>
#include <link.h>

struct search {
    const struct ledger_entry *object;
    struct table_lost *lost;
};

/* The first word from `start` that points into `target`, or null. */
static const uintptr_t *find_pointer(uintptr_t start, size_t bytes,
                                     const struct ledger_entry *target)
{
    const uintptr_t *word = (const uintptr_t *)(start + -start % sizeof *word);
    for (; (uintptr_t)(word + 1) <= start + bytes; word++)
        if (*word == target->address || *word - target->address < target->bytes)
            return word;
    return NULL;
}

static bool points_to(const struct ledger_entry *block, const struct ledger_entry *target)
{
    return block->site && block->address != target->address &&
           find_pointer(block->address, block->bytes, target);
}

enum claim {
    UNCLAIMED,
    CLAIMED, /* and entered in `lost` */
    RUNTIMES_OWN,
};

static enum claim ask_adapter(const struct search *search, const struct ledger_entry *block)
{
    const struct adapter *adapter = search->object->maker;
    struct holder holder = {0};
    if (adapter->name_holder && (!block->maker || block->maker == adapter) &&
        !adapter->name_holder(block->address, block->maker != NULL, search->object->address,
                              &holder))
        return RUNTIMES_OWN;
    if (holder.kind == HOLDER_NONE)
        return UNCLAIMED;
    search->lost->holder_kind = (uint8_t)holder.kind;
    search->lost->holder_type = site_table_add_text(agent.table, holder.type);
    search->lost->holder_frame = frame_record_at(holder.marker, 0, &(struct managed_name){0});
    search->lost->holder_site = block->site;
    return CLAIMED;
}

static bool is_users_block(const struct search *search, const struct ledger_entry *block)
{
    const struct table_site *site = site_table_at(agent.table, block->site);
    return !block->maker && (site->by_extension || !search->object->maker->is_extension);
}

/* An object may keep its references in an array of their own, so a block's owner is looked for. */
static bool search_blocks(const struct search *search)
{
    size_t count;
    const struct ledger_entry *blocks = ledger_entries(&count), *unclaimed = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!points_to(&blocks[i], search->object))
            continue;
        enum claim claim = ask_adapter(search, &blocks[i]);
        if (claim == CLAIMED)
            return true;
        if (claim == UNCLAIMED && !unclaimed && is_users_block(search, &blocks[i]))
            unclaimed = &blocks[i];
    }
    if (!unclaimed)
        return false;
    for (size_t i = 0; i < count; i++)
        if (points_to(&blocks[i], unclaimed) && ask_adapter(search, &blocks[i]) == CLAIMED)
            return true;
    search->lost->holder_kind = HOLDER_HEAP;
    search->lost->holder_site = unclaimed->site;
    return true;
}

static bool is_users_module(const struct module *module, const struct adapter *adapter)
{
    return module && !agent_holds(module->start) &&
           !adapter_module_holds(module, (uintptr_t)gnu_get_libc_version()) &&
           !adapter_module_holds(module, _r_debug.r_brk) &&
           (adapter->find_extension ||
            !(adapter->marker && adapter_symbol(module, adapter->marker)));
}

struct global_search {
    const struct ledger_entry *object;
    uintptr_t
        found[8]; /* one of each segment. Their modules are looked up outside the loader's lock. */
    size_t count;
};

static int search_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct global_search *search = context;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr;
         segment < module->dlpi_phdr + module->dlpi_phnum; segment++) {
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W) || agent_holds(start))
            continue;
        const uintptr_t *word = find_pointer(start, segment->p_memsz, search->object);
        if (word && search->count < sizeof search->found / sizeof *search->found)
            search->found[search->count++] = (uintptr_t)word;
    }
    return 0;
}

void holders_find(const struct ledger_entry *object, struct table_lost *lost)
{
    if (search_blocks(&(struct search){object, lost}))
        return;
    struct global_search globals = {.object = object};
    dl_iterate_phdr(search_module, &globals);
    for (size_t i = 0; i < globals.count && !lost->holder_kind; i++) {
        if (is_users_module(module_at(globals.found[i]), object->maker)) {
            lost->holder_kind = HOLDER_GLOBAL;
            lost->holder_frame = frame_record_at(globals.found[i], 0, &(struct managed_name){0});
        }
    }
}
