/* Makes, maps and fills the site table. */
#include "site_table.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* An agent of another build must not take the table for its own. */
static const uint64_t MAGIC = 0x5348414b45000100 + sizeof(struct site_table);

enum {
    /* Room for about five million sites. Only what is used takes memory. */
    TABLE_BYTES = 512 << 20,
    /* Of a limit on address space, the table takes this part at most. */
    ADDRESS_SPACE_SHARE = 8,
    TABLE_MIN_BYTES = 2 << 20,
    /* Each page of roots costs a fault, and each doubling saves a cache miss per new site. */
    SITE_ROOT_BITS = 17,
    FRAME_ROOT_BITS = 14,
    FEW_ROOT_BITS = 6,
    RECORD_ALIGNMENT = 8,
};

static size_t size_within(int resource, size_t share, size_t size)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur / share >= size)
        return size;
    return limit.rlim_cur / share;
}

static struct site_table *map_table(int file, size_t size)
{
    void *table = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file, 0);
    if (table == MAP_FAILED)
        return NULL;
    madvise(table, size, MADV_DONTDUMP);
    return table;
}

static struct table_index new_index(struct site_table *table, uint32_t root_bits)
{
    void *roots = site_table_allocate(table, sizeof(table_ref) << root_bits);
    return (struct table_index){site_table_ref(table, roots), root_bits};
}

struct site_table *site_table_create(int file, const struct run_orders *orders)
{
    size_t size = size_within(RLIMIT_AS, ADDRESS_SPACE_SHARE, TABLE_BYTES);
    size = size_within(RLIMIT_FSIZE, 1, size);
    if (size < TABLE_MIN_BYTES) {
        errno = EFBIG;
        return NULL;
    }
    struct site_table *table = ftruncate(file, (off_t)size) == 0 ? map_table(file, size) : NULL;
    if (!table)
        return NULL;
    table->magic = MAGIC;
    table->size = (uint32_t)size;
    table->orders = *orders;
    table->used = sizeof *table;
    table->sites = new_index(table, orders->records_all ? SITE_ROOT_BITS : FEW_ROOT_BITS);
    table->frames = new_index(table, orders->records_all ? FRAME_ROOT_BITS : FEW_ROOT_BITS);
    table->modules = new_index(table, FEW_ROOT_BITS);
    return table;
}

struct site_table *site_table_open(const char *path)
{
    int file = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (file < 0)
        return NULL;
    struct stat status;
    uint64_t magic;
    bool is_table = fstat(file, &status) == 0 && status.st_size >= TABLE_MIN_BYTES &&
                    pread(file, &magic, sizeof magic, 0) == sizeof magic && magic == MAGIC;
    struct site_table *table = is_table ? map_table(file, (size_t)status.st_size) : NULL;
    close(file);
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
    } while (!atomic_compare_exchange_weak(&table->used, &start, start + (uint32_t)size));
    return site_table_at(table, start);
}

table_ref site_table_add_text(struct site_table *table, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = *text ? site_table_allocate(table, size) : NULL;
    return copy ? site_table_ref(table, memcpy(copy, text, size)) : 0;
}

/* Follows `key` down to the link that holds its record, or that would. */
static _Atomic table_ref *find_link(const struct site_table *table, const struct table_index *index,
                                    uint64_t key)
{
    _Atomic table_ref *roots = site_table_at(table, index->roots);
    _Atomic table_ref *link = &roots[key >> (64 - index->root_bits)];
    for (uint64_t turns = key;; turns >>= 1) {
        table_ref ref = *link;
        struct table_node *node = site_table_at(table, ref);
        if (!ref || node->key == key)
            return link;
        link = &node->children[turns & 1];
    }
}

void *site_table_find(const struct site_table *table, const struct table_index *index, uint64_t key)
{
    table_ref ref = *find_link(table, index, key);
    struct table_node *node = site_table_at(table, ref);
    return ref && node->key == key ? node : NULL;
}

void *site_table_insert(struct site_table *table, const struct table_index *index,
                        struct table_node *node)
{
    for (;;) {
        table_ref found = 0;
        if (atomic_compare_exchange_strong(find_link(table, index, node->key), &found,
                                           site_table_ref(table, node)))
            return node;
        struct table_node *first = site_table_at(table, found);
        if (first->key == node->key)
            return first;
    }
}

struct table_site *site_table_site(struct site_table *table, uint64_t id)
{
    struct table_site *site = site_table_find(table, &table->sites, id);
    if (site || !(site = site_table_allocate(table, sizeof *site)))
        return site;
    site->node.key = id;
    return site_table_insert(table, &table->sites, &site->node);
}

void site_table_push(struct site_table *table, _Atomic table_ref *last, table_ref *previous)
{
    *previous = *last;
    while (!atomic_compare_exchange_weak(last, previous, site_table_ref(table, previous)))
        continue;
}
