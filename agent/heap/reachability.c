/* Marks from the roots, and then from each block that is still unmarked. */
#include "reachability.h"

#include "leak_roots.h"
#include "unwind/base/memory.h"
#include "unwind/base/registers.h"
#include "unwind/base/system_call.h"

#include <linux/prctl.h>
#include <stdlib.h>

/* Interpreters and allocators keep tags in the bits above an address. */
static const uintptr_t ADDRESS_MASK = ((uintptr_t)1 << USER_ADDRESS_BITS) - 1;

struct listing {
    struct census *census;
    size_t room;
    enum reach reach;
};

static void list_block(uintptr_t address, struct block block, struct block_place *place,
                       void *context)
{
    (void)place;
    const struct listing *listing = context;
    struct census *census = listing->census;
    if (census->count < listing->room && census->entries)
        census->entries[census->count] = (struct census_entry){~address, block, listing->reach, 0};
    census->count += census->count < listing->room;
}

static int by_address(const void *left, const void *right)
{
    const struct census_entry *a = left, *b = right;
    return (a->hidden_address < b->hidden_address) - (a->hidden_address > b->hidden_address);
}

/* A block that another thread makes between the two visits may be left out. It is then a root. */
bool census_take(struct census *census, enum reach reach)
{
    *census = (struct census){0};
    block_map_visit(list_block, &(struct listing){census, UINT32_MAX - 1, reach});
    size_t room = census->count;
    *census = (struct census){memory_map((room + 1) * sizeof *census->entries), 0};
    if (!census->entries)
        return false;
    block_map_visit(list_block, &(struct listing){census, room, reach});
    qsort(census->entries, census->count, sizeof *census->entries, by_address);
    return true;
}

struct census_entry *census_find(const struct census *census, uintptr_t address)
{
    size_t low = 0, high = census->count;
    if (!high || address < ~census->entries[0].hidden_address)
        return NULL;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(~census->entries[middle].hidden_address <= address ? &low : &high) = middle;
    }
    struct census_entry *entry = &census->entries[low];
    return address - ~entry->hidden_address <= entry->block.bytes ? entry : NULL;
}

struct search {
    const struct census *census;
    enum reach mark;
    const struct census_entry *head; /* of the lost blocks that are being marked, or null */
    uint32_t next;                   /* the index plus 1 of the last block marked but not read */
};

static struct census_entry *unmarked_target(const struct search *search, uintptr_t word)
{
    struct census_entry *entry = census_find(search->census, word & ADDRESS_MASK);
    return entry && entry->reach == REACH_LOST && entry != search->head ? entry : NULL;
}

static void mark(struct search *search, struct census_entry *entry)
{
    entry->reach = search->mark;
    entry->next_to_search = search->next;
    search->next = (uint32_t)(entry - search->census->entries) + 1;
}

static void search_words(uintptr_t address, const uintptr_t *words, size_t count, void *search)
{
    (void)address;
    for (size_t i = 0; i < count; i++) {
        struct census_entry *target = unmarked_target(search, words[i]);
        if (target)
            mark(search, target);
    }
}

static bool lies_in_block(const struct census *census, uintptr_t word_address)
{
    const struct census_entry *entry = census_find(census, word_address);
    return entry && word_address + sizeof(uintptr_t) <= ~entry->hidden_address + entry->block.bytes;
}

static void search_roots(uintptr_t address, const uintptr_t *words, size_t count, void *context)
{
    struct search *search = context;
    for (size_t i = 0; i < count; i++) {
        struct census_entry *target = unmarked_target(search, words[i]);
        if (target && !lies_in_block(search->census, address + i * sizeof *words))
            mark(search, target);
    }
}

/* A large block may have a guard page in it. */
static void search_block(struct search *search, const struct census_entry *entry)
{
    uintptr_t start = ~entry->hidden_address;
    size_t bytes = entry->block.bytes;
    if (bytes < MIN_PAGE_BYTES)
        search_words(start, (const uintptr_t *)start, bytes / sizeof start, search);
    else
        leak_roots_visit_range(start, start + bytes, search_words, search);
}

static void search_marked(struct search *search)
{
    while (search->next) {
        const struct census_entry *entry = &search->census->entries[search->next - 1];
        search->next = entry->next_to_search;
        search_block(search, entry);
    }
}

/* With memory tagging, a load faults unless its pointer has the block's tag, and the census keeps
 * none. This holds for the calling thread only, which is about to end the process. */
static void stop_checking_tags(void)
{
    bool has_tags = data_address_of(UINTPTR_MAX) != UINTPTR_MAX;
    long control = has_tags ? system_call(SYS_prctl, PR_GET_TAGGED_ADDR_CTRL) : 0;
    if (control > 0 && control & (long)PR_MTE_TCF_MASK)
        system_call(SYS_prctl, PR_SET_TAGGED_ADDR_CTRL, control & ~(long)PR_MTE_TCF_MASK);
}

bool census_search(const struct census *census, uintptr_t main_caller_sp)
{
    stop_checking_tags();
    struct search search = {.census = census, .mark = REACH_FROM_ROOT};
    if (!leak_roots_visit(main_caller_sp, search_roots, &search))
        return false;
    search_marked(&search);

    search.mark = REACH_THROUGH_LOST;
    for (search.head = census->entries; search.head < census->entries + census->count;
         search.head++) {
        if (search.head->reach == REACH_LOST) {
            search_block(&search, search.head);
            search_marked(&search);
        }
    }
    return true;
}
