/* Makes, maps and fills the site table. */
#include "site_table.h"

#include "table_mapping.h"
#include "unwind/base/system_call.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    /* Room for about five million sites. Only what is used takes memory. */
    TABLE_BYTES = 512 << 20,
    LINE_BYTES = 64,
    LINE_ENTRIES = LINE_BYTES / sizeof(uint64_t),
    /* The last level has no next one to spill into, so a key may take more lines there. */
    LAST_LEVEL_ENTRIES = 32 * LINE_ENTRIES,
};

static size_t size_within(unsigned resource, size_t share, size_t size)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur / share >= size)
        return size;
    return limit.rlim_cur / share;
}

struct site_table *site_table_map(long file, void *hint, size_t size)
{
    long table = system_call(SYS_mmap, hint, size, PROT_READ | PROT_WRITE,
                             MAP_SHARED | MAP_NORESERVE, file, 0);
    if (table < 0) {
        errno = (int)-table;
        return NULL;
    }
    system_call(SYS_madvise, table, size, MADV_DONTDUMP);
    return (struct site_table *)table;
}

struct site_table *site_table_create(int file, const struct run_orders *orders)
{
    size_t size = size_within(RLIMIT_AS, TABLE_ADDRESS_SPACE_SHARE, TABLE_BYTES);
    size = size_within(RLIMIT_FSIZE, 1, size);
    if (size < TABLE_MIN_BYTES) {
        errno = EFBIG;
        return NULL;
    }
    struct site_table *table =
        ftruncate(file, (off_t)size) == 0 ? site_table_map(file, NULL, size) : NULL;
    if (!table)
        return NULL;
    table->magic = SITE_TABLE_MAGIC;
    table->size = (uint32_t)size;
    table->orders = *orders;
    table->used = sizeof *table;
    return table;
}

void site_table_close(struct site_table *table)
{
    munmap(table, table->size);
}

void *site_table_allocate(struct site_table *table, size_t size)
{
    size = (size + RECORD_ALIGNMENT - 1) & -(size_t)RECORD_ALIGNMENT;
    uint32_t start = table->used;
    do {
        if (start + size > table->size) {
            table->full = true;
            return NULL;
        }
        if (!table_mapping_reach(table, start + size))
            return NULL;
    } while (!atomic_compare_exchange_weak(&table->used, &start, start + (uint32_t)size));
    return site_table_at(table, start);
}

table_ref site_table_add_text(struct site_table *table, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = *text ? site_table_allocate(table, size) : NULL;
    return copy ? site_table_ref(table, memcpy(copy, text, size)) : 0;
}

/* Each page of a level costs a fault, and each level a probe. */
static const uint8_t line_bits[INDEX_LEVELS] = {6, 9, 12, 14, 16, 18, 20};

size_t table_index_entries(unsigned level)
{
    return ((size_t)LINE_ENTRIES << line_bits[level]) + LAST_LEVEL_ENTRIES;
}

static _Atomic uint64_t *line_of(const struct site_table *table, const struct table_index *index,
                                 unsigned level, uint64_t key)
{
    _Atomic uint64_t *entries = site_table_at(table, index->levels[level]);
    return entries + (key >> (64 - line_bits[level])) * LINE_ENTRIES;
}

static unsigned level_count(const struct table_index *index)
{
    unsigned levels = 0;
    while (levels < INDEX_LEVELS && index->levels[levels])
        levels++;
    return levels;
}

void site_table_prefetch(const struct site_table *table, const struct table_index *index,
                         uint64_t key)
{
    for (unsigned level = 0, levels = level_count(index); level < levels; level++)
        __builtin_prefetch(line_of(table, index, level, key));
}

/* Returns the key's record. If there is none, *entry is where it belongs, or null if that is not in
 * the first `levels`. */
static void *search(const struct site_table *table, const struct table_index *index,
                    unsigned levels, uint64_t key, _Atomic uint64_t **entry)
{
    for (unsigned level = 0; level < levels; level++) {
        _Atomic uint64_t *line = line_of(table, index, level, key);
        size_t count = level == INDEX_LEVELS - 1 ? LAST_LEVEL_ENTRIES : LINE_ENTRIES;
        if (!table_mapping_reach(table, site_table_ref(table, line + count)))
            break;
        for (*entry = line; *entry < line + count; ++*entry) {
            uint64_t found = **entry;
            uint64_t *record = site_table_at(table, (table_ref)found);
            if (!found)
                return NULL;
            if (found >> 32 == (uint32_t)key &&
                table_mapping_reach(table, (size_t)(table_ref)found + INDEXED_RECORD_BYTES) &&
                *record == key)
                return record;
        }
    }
    *entry = NULL;
    return NULL;
}

void *site_table_find(const struct site_table *table, const struct table_index *index, uint64_t key)
{
    _Atomic uint64_t *entry;
    site_table_prefetch(table, index, key);
    return search(table, index, level_count(index), key, &entry);
}

/* Makes `level`, unless another thread is first. Untouched pages cost nothing. */
static bool add_level(struct site_table *table, struct table_index *index, unsigned level)
{
    if (level == INDEX_LEVELS) {
        table->full = true;
        return false;
    }
    char *space =
        site_table_allocate(table, table_index_entries(level) * sizeof(uint64_t) + LINE_BYTES);
    if (space)
        atomic_compare_exchange_strong(&index->levels[level], &(table_ref){0},
                                       (site_table_ref(table, space) | (LINE_BYTES - 1)) + 1);
    return space != NULL;
}

void *site_table_insert(struct site_table *table, struct table_index *index, void *record)
{
    uint64_t key = *(const uint64_t *)record;
    for (;;) {
        if (!table_mapping_reach(table, table->used))
            return record; /* it might miss the key, and add it twice */
        unsigned levels = level_count(index);
        _Atomic uint64_t *entry;
        void *first = search(table, index, levels, key, &entry);
        if (first)
            return first;
        if (entry ? atomic_compare_exchange_strong(entry, &(uint64_t){0},
                                                   key << 32 | site_table_ref(table, record))
                  : !add_level(table, index, levels))
            return record;
    }
}

struct table_site *site_table_site(struct site_table *table, uint64_t id)
{
    struct table_site *site = site_table_find(table, &table->sites, id);
    if (site || !(site = site_table_allocate(table, sizeof *site)))
        return site;
    site->key = id;
    return site_table_insert(table, &table->sites, site);
}

void site_table_push(struct site_table *table, _Atomic table_ref *last, table_ref *previous)
{
    *previous = *last;
    while (!atomic_compare_exchange_weak(last, previous, site_table_ref(table, previous)))
        continue;
}

static bool holds_record(const struct site_table *table, table_ref ref, size_t size)
{
    return ref >= sizeof *table && ref + size <= table->used;
}

static const char *check_stack(const struct site_table *table, table_ref at)
{
    while (at) {
        if (!holds_record(table, at, sizeof at))
            return "a stack leaves the table";
        table_ref word = *(const table_ref *)site_table_at(table, at);
        if (word & STACK_LINK && word - STACK_LINK >= at)
            return "a stack links to one that is not earlier";
        if (!(word & STACK_LINK) && !holds_record(table, word, sizeof(struct table_frame)))
            return "a stack names no frame";
        at = word & STACK_LINK ? word - STACK_LINK : at + (table_ref)sizeof at;
    }
    return NULL;
}

static const char *check_index(const struct site_table *table, const struct table_index *index)
{
    const char *fault = NULL;
    for (unsigned level = 0; level < level_count(index); level++) {
        const uint64_t *entries = site_table_at(table, index->levels[level]);
        for (size_t i = 0; !fault && i < table_index_entries(level); i++) {
            const struct table_site *record = site_table_at(table, (table_ref)entries[i]);
            if (entries[i] && (!holds_record(table, (table_ref)entries[i], sizeof record->key) ||
                               site_table_find(table, index, record->key) != record))
                fault = "a record cannot be found by its key, or has a twin";
            else if (entries[i] && index == &table->sites)
                fault = check_stack(table, record->stack);
        }
    }
    return fault;
}

const char *site_table_check(const struct site_table *table)
{
    if (table->magic != SITE_TABLE_MAGIC || table->used > table->size)
        return "the header is damaged";
    return check_index(table, &table->sites) ?: check_index(table, &table->frames) ?:
           check_index(table, &table->modules) ?: check_index(table, &table->blind_spots) ?: check_index(table, &table->losses);
}
