/* Whoever finds a rule can read its module, though another thread has only just entered both. The
 * isolated library is replaced by one that makes modules up. */
#include "race.h"

#include "unwind/isolation/isolated_call.h"
#include "unwind/walk/module_table.h"
#include "unwind/walk/rule_cache.h"

enum {
    ITEMS = 3000, /* enough for the cache to grow */
    MODULE_BYTES = 4099,
    /* The first ITEMS places have permanent modules, and the others transient ones. */
    PLACES = 2 * ITEMS,
};

static struct module modules[PLACES][2]; /* at each place: the first one, and its successor */
static atomic_bool is_replaced[PLACES];

static uintptr_t address_at(uint32_t place)
{
    return ((uintptr_t)place + 1) * MODULE_BYTES + 8;
}

static struct module *module_now_at(uintptr_t address)
{
    size_t place = address / MODULE_BYTES - 1;
    return &modules[place][atomic_load_explicit(&is_replaced[place], memory_order_relaxed)];
}

bool module_is_loaded(const struct module *module)
{
    return module == module_now_at(module->start);
}

static const struct module *find_module(uintptr_t address)
{
    static uint32_t count;
    struct module *module = module_now_at(address);
    uintptr_t start = address - address % MODULE_BYTES;
    if (!module->index)
        *module = (struct module){.index = ++count,
                                  .identity = start,
                                  .start = start,
                                  .end = start + MODULE_BYTES,
                                  .permanent = address < address_at(ITEMS) - 8};
    return module;
}

static struct rule learn_rule(const struct module *module, uintptr_t address)
{
    return (struct rule){.kind = RULE_GENERAL};
}

static bool start(const void *load_count)
{
    return true;
}

static void adopt_thread(void)
{
}

static bool has_right_module(uint32_t place)
{
    struct rule rule = rule_cache_find(address_at(place));
    const struct module *module = module_table[rule.module];
    return module == module_now_at(address_at(place)) && module_salts[rule.module] == module->start;
}

static void learn(uint32_t place)
{
    rule_cache_find(address_at(place));
}

static void a_new_rule_publishes_its_module(void **state)
{
    race_run(ITEMS, learn, has_right_module);
    assert_intact(rule_cache_check());
}

static void replace(uint32_t item)
{
    atomic_store_explicit(&is_replaced[ITEMS + item], true, memory_order_relaxed);
    learn(ITEMS + item);
}

static bool has_successor(uint32_t item)
{
    return has_right_module(ITEMS + item);
}

static void a_rule_that_replaces_another_publishes_its_module(void **state)
{
    for (uint32_t place = ITEMS; place < PLACES; place++)
        learn(place);
    race_run(ITEMS, replace, has_successor);
    assert_intact(rule_cache_check());
}

int main(void)
{
    static const struct isolated_library library = {.start = start,
                                                    .adopt_thread = adopt_thread,
                                                    .find_module = find_module,
                                                    .learn_rule = learn_rule};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_rule_publishes_its_module),
        cmocka_unit_test(a_rule_that_replaces_another_publishes_its_module),
    };
    return isolated_call_start_with(&library) || cmocka_run_group_tests(tests, NULL, NULL);
}
