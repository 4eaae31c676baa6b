/* Whoever finds an entry of the agent's tables can read what was written before it was added. */
#include "race.h"

#include "agent/heap/block_map.h"
#include "agent/shared/site_table.h"
#include "agent/sites/key_cache.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    ITEMS = 3000, /* enough for every table to grow */
    MEGABYTE = 1 << 20,
};

static struct site_table *table;
static struct key_cache cache;
static uint32_t cached_meanings[ITEMS], label_meanings[ITEMS];

static uint64_t key_of(uint32_t item)
{
    uint64_t key = (item + 1) * 0x9e3779b97f4a7c15;
    return key ^ key >> 29;
}

static void add_frame(uint32_t item)
{
    struct table_frame *frame = site_table_allocate(table, sizeof *frame);
    *frame = (struct table_frame){.key = key_of(item), .line = item};
    site_table_insert(table, &table->frames, frame);
}

static bool find_frame(uint32_t item)
{
    const struct table_frame *frame = site_table_find(table, &table->frames, key_of(item));
    return frame && frame->line == item;
}

static void an_index_publishes_its_records(void **state)
{
    race_run(ITEMS, add_frame, find_frame);
    assert_intact(site_table_check(table));
}

static void push_injection(uint32_t item)
{
    struct table_injection *injection = site_table_allocate(table, sizeof *injection);
    injection->hit = item + 1;
    site_table_push(table, &table->last_injection, &injection->previous);
}

static bool read_last_injections(uint32_t item)
{
    const struct table_injection *last = site_table_at(table, table->last_injection);
    const struct table_injection *previous = site_table_at(table, last->previous);
    return last->hit > item && (last->hit == 1 || previous->hit == last->hit - 1);
}

static void a_list_publishes_its_records(void **state)
{
    race_run(ITEMS, push_injection, read_last_injections);
}

static void add_key(uint32_t item)
{
    cached_meanings[item] = item + 1;
    key_cache_add(&cache, key_of(item), item);
}

/* A key may be missed while the cache grows. */
static bool find_key(uint32_t item)
{
    uint32_t value;
    return !key_cache_find(&cache, key_of(item), &value) || cached_meanings[value] == item + 1;
}

static void a_key_cache_publishes_what_its_values_stand_for(void **state)
{
    race_run(ITEMS, add_key, find_key);
}

static uintptr_t address_of(uint32_t item)
{
    return (uintptr_t)MEGABYTE + item * 1024;
}

/* Each reader frees a block of its own heap. */
static void add_blocks(uint32_t item)
{
    label_meanings[item] = item + 1;
    for (enum block_heap heap = 0; heap < BLOCK_HEAPS; heap++)
        block_map_add(heap, address_of(item), (struct block){item, item + 1});
}

static bool remove_block(uint32_t item)
{
    _Static_assert((int)RACE_READERS == BLOCK_HEAPS, "a heap for each reader");
    static _Atomic unsigned readers;
    static _Thread_local enum block_heap heap;
    if (item == 0)
        heap = atomic_fetch_add_explicit(&readers, 1, memory_order_relaxed);
    struct block block = block_map_remove(heap, address_of(item));
    return block.label && block.bytes == item && label_meanings[block.label - 1] == item + 1;
}

static void the_block_map_publishes_what_its_labels_stand_for(void **state)
{
    race_run(ITEMS, add_blocks, remove_block);
}

int main(void)
{
    table = site_table_create(memfd_create("table", 0), &(struct run_orders){0});
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_index_publishes_its_records),
        cmocka_unit_test(a_list_publishes_its_records),
        cmocka_unit_test(a_key_cache_publishes_what_its_values_stand_for),
        cmocka_unit_test(the_block_map_publishes_what_its_labels_stand_for),
    };
    return !table || cmocka_run_group_tests(tests, NULL, NULL);
}
