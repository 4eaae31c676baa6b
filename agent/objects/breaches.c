/* Keeps a few breaches of each rule by each function, and each stack that reads the counters. */
#include "breaches.h"

#include "agent/sites/frame_records.h"
#include "agent/sites/key_cache.h"
#include "agent/sites/observe.h"

void breaches_note_check(void)
{
    if (!agent.table->has_checked)
        agent.table->has_checked = true;
}

void breaches_note_suspicion(uint64_t suspects)
{
    agent.table->suspects |= suspects;
}

/* The 1st, 2nd, 4th, ... are kept, since the first may come before any test has started. */
void breaches_record(const struct adapter *adapter, const struct call *call, struct breach breach)
{
    enum {
        COUNTERS = 1 << 12
    };
    static uint32_t counts[COUNTERS];
    static struct key_cache recorded;
    uint64_t key = adapter_mix(adapter_mix(0, (uintptr_t)breach.rule), breach.function);
    uint32_t count = ++counts[key % COUNTERS];
    if (!key_cache_find(&recorded, key, &(uint32_t){0}))
        key_cache_add(&recorded, key, 1);
    else if (count & (count - 1))
        return;

    struct site_table *table = agent.table;
    const struct table_site *site = observe_site(adapter, call, true);
    struct table_breach *record = site_table_allocate(table, sizeof *record);
    if (!record)
        return;
    record->rule = site_table_add_text(table, breach.rule);
    record->type = site_table_add_text(table, breach.type);
    record->function = frame_record_at(breach.function, 0, &(struct managed_name){0});
    record->stack = site ? site->stack : 0;
    site_table_push(table, &table->last_breach, &record->previous);
}

void breaches_record_read(const struct adapter *adapter, const struct call *call)
{
    static struct key_cache recorded;
    const struct table_site *site = observe_site(adapter, call, true);
    if (!site || key_cache_find(&recorded, site->key, &(uint32_t){0}))
        return;
    key_cache_add(&recorded, site->key, 1);
    struct table_counter_read *record = site_table_allocate(agent.table, sizeof *record);
    if (record) {
        record->stack = site->stack;
        site_table_push(agent.table, &agent.table->last_counter_read, &record->previous);
    }
}
