/* Tier 2: the process's table from return address to rule. */
#include "rule_cache.h"

#include "generated_code.h"
#include "module_table.h"
#include "unwind/base/memory.h"
#include "unwind/isolation/isolated_call.h"

enum {
    FIRST_CAPACITY = 1 << 13,
    GROWTH = 4,
    TABLES = 6, /* the last holds two million rules; more are learned anew each time */
    /* A collision costs a mispredicted branch, while a free entry costs only address space. */
    ENTRIES_PER_RULE = 4,
};

static struct rule_entry first_entries[FIRST_CAPACITY];
static struct rule_table tables[TABLES] = {{FIRST_CAPACITY - 1, first_entries}};
const struct rule_table *_Atomic rule_cache = tables;
static size_t rule_count;

static void table_fill(const struct rule_table *table, uintptr_t return_address, struct rule rule)
{
    bool found;
    struct rule_entry *entry = rule_table_probe(*table, return_address, &found);
    __atomic_store(&entry->rule, &rule, __ATOMIC_RELEASE);
    if (!found)
        atomic_store_explicit(&entry->return_address, return_address, memory_order_release);
}

/* The old table stays mapped for whoever is reading it. That costs a third more. */
static bool table_grow(void)
{
    const struct rule_table *old = rule_cache;
    size_t capacity = GROWTH * (old->mask + 1), size = capacity * sizeof(struct rule_entry);
    if (old == &tables[TABLES - 1])
        return false;
    struct rule_table *table = &tables[old - tables + 1];
    *table = (struct rule_table){capacity - 1,
                                 size % HUGE_PAGE_BYTES ? memory_map(size) : memory_map_huge(size)};
    if (!table->entries)
        return false;
    for (size_t i = 0; i <= old->mask; i++) {
        uintptr_t return_address = old->entries[i].return_address;
        if (return_address)
            table_fill(table, return_address, old->entries[i].rule);
    }
    rule_cache = table;
    return true;
}

static void table_store(uintptr_t return_address, struct rule rule)
{
    bool found;
    rule_table_probe(*rule_cache, return_address, &found);
    if (!found) {
        if (rule_count * ENTRIES_PER_RULE > rule_cache->mask && !table_grow())
            return;
        rule_count++;
    }
    table_fill(rule_cache, return_address, rule);
}

struct lesson {
    uintptr_t return_address;
    struct rule rule;
};

static void learn(const struct isolated_library *library, void *argument)
{
    struct lesson *lesson = argument;
    uintptr_t address = lesson->return_address - 1;
    const struct module *module = module_table_find(library, address);
    lesson->rule = library->learn_rule(module, address);
    if (lesson->rule.kind == RULE_GENERATED)
        generated_code_note(address);
    if (!module || lesson->rule.kind == RULE_UNAVAILABLE || lesson->rule.kind >= RULE_GENERATED)
        return;

    lesson->rule.module = (uint16_t)module->index;
    lesson->rule.is_transient = !module->permanent;
    if (!lesson->rule.is_provisional)
        table_store(lesson->return_address, lesson->rule);
}

struct rule rule_cache_find_in_series(struct isolated_series *series, uintptr_t return_address)
{
    if (return_address <= MIN_PAGE_BYTES)
        return (struct rule){.kind = RULE_NOT_CODE};

    bool found;
    struct rule_entry *entry = rule_table_probe(*rule_cache, return_address, &found);
    if (found) {
        struct rule rule = rule_entry_load(entry);
        if (!rule.is_transient || module_is_loaded(module_table[rule.module]))
            return rule;
    }
    if (generated_code_was_noted(return_address - 1))
        return (struct rule){.kind = RULE_GENERATED};

    struct lesson lesson = {return_address, {.kind = RULE_UNAVAILABLE}};
    if (series)
        isolated_call_in_series(series, learn, &lesson);
    else
        isolated_call(learn, &lesson);
    return lesson.rule;
}

const char *rule_cache_check(void)
{
    const struct rule_table table = *rule_cache;
    size_t count = 0;
    for (const struct rule_entry *entry = table.entries; entry <= table.entries + table.mask;
         entry++) {
        if (!entry->return_address)
            continue;
        bool found;
        if (rule_table_probe(table, entry->return_address, &found) != entry)
            return "a rule cannot be found, or is there twice";
        struct rule rule = entry->rule;
        if (rule.kind == RULE_UNAVAILABLE || rule.kind >= RULE_GENERATED || rule.is_provisional)
            return "a rule was cached although it may change";
        const struct module *module = module_table[rule.module];
        if (!module || entry->return_address - 1 - module->start >= module->end - module->start ||
            rule.is_transient == module->permanent)
            return "a rule does not agree with its module";
        count++;
    }
    return count == rule_count && count * ENTRIES_PER_RULE <= table.mask + 1
               ? NULL
               : "the table is miscounted or overfull";
}
