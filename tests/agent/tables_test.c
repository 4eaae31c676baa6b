/* The agent's lock-free tables, with threads that race for the same keys. */
#include "unit.h"

#include "agent/shared/site_table.h"
#include "agent/sites/key_cache.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    THREADS = 4,
    KEYS = 40000,
};

static uint64_t key_of(uint32_t number)
{
    uint64_t key = (number + 1) * 0x9e3779b97f4a7c15;
    return key ^ key >> 29;
}

static void run_threads(void *(*work)(void *), void *argument)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, argument), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static struct key_cache cache;

static void *use_cache(void *wrong_answers)
{
    for (uint32_t i = 0; i < KEYS; i++) {
        uint32_t value;
        if (!key_cache_find(&cache, key_of(i), &value))
            key_cache_add(&cache, key_of(i), i);
        else if (value != i)
            ++*(_Atomic int *)wrong_answers;
    }
    return NULL;
}

static void key_cache_may_forget_but_never_lies(void **state)
{
    (void)state;
    _Atomic int wrong_answers = 0;
    run_threads(use_cache, (void *)&wrong_answers);
    use_cache((void *)&wrong_answers);
    assert_int_equal(wrong_answers, 0);
    for (uint32_t i = 0; i < KEYS; i++) {
        uint32_t value;
        assert_true(key_cache_find(&cache, key_of(i), &value));
        assert_int_equal(value, i);
        assert_false(key_cache_find(&cache, key_of(KEYS + i), &value));
    }
}

static struct site_table *new_table(void)
{
    int file = memfd_create("table", 0);
    struct site_table *table = site_table_create(file, &(struct run_orders){0});
    assert_non_null(table);
    close(file);
    return table;
}

static void *hit_every_site(void *table)
{
    for (uint32_t i = 0; i < KEYS; i++)
        site_table_site(table, key_of(i))->hits++;
    return NULL;
}

static void racing_threads_share_one_record_per_site(void **state)
{
    (void)state;
    struct site_table *table = new_table();
    run_threads(hit_every_site, table);
    for (uint32_t i = 0; i < KEYS; i++) {
        const struct table_site *site = site_table_find(table, &table->sites, key_of(i));
        assert_int_equal(site->hits, THREADS);
    }
    assert_null(site_table_find(table, &table->sites, key_of(KEYS)));
    assert_intact(site_table_check(table));
    site_table_close(table);
}

static void full_table_says_so_and_keeps_its_sites(void **state)
{
    (void)state;
    struct site_table *table = new_table();
    struct table_site *first = site_table_site(table, key_of(0));
    assert_non_null(site_table_allocate(table, table->size - table->used));
    assert_false(table->full);
    assert_null(site_table_site(table, key_of(1)));
    assert_true(table->full);
    assert_ptr_equal(site_table_site(table, key_of(0)), first);
    assert_intact(site_table_check(table));
    site_table_close(table);
}

static void checker_notices_a_changed_key_and_a_stack_that_loops(void **state)
{
    struct site_table *table = new_table();
    struct table_site *site = site_table_site(table, key_of(0));
    site->key++;
    assert_non_null(site_table_check(table));
    site->key--;

    table_ref *link = site_table_allocate(table, sizeof *link);
    site->stack = site_table_ref(table, link);
    *link = STACK_LINK;
    assert_intact(site_table_check(table));
    *link += site->stack;
    assert_non_null(site_table_check(table));
    site_table_close(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(key_cache_may_forget_but_never_lies),
        cmocka_unit_test(racing_threads_share_one_record_per_site),
        cmocka_unit_test(full_table_says_so_and_keeps_its_sites),
        cmocka_unit_test(checker_notices_a_changed_key_and_a_stack_that_loops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
