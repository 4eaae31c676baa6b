/* Enters objects in the ledger, and their fates in the site table. */
#include "tracking.h"

#include "agent/sites/observe.h"
#include "holders.h"
#include "ledger.h"
#include "runtime/adapters/adapters.h"

#include <string.h>

enum {
    /* Each reads the whole heap, and most of a site's objects may be true garbage. */
    MAX_HOLDER_SEARCHES = 64,
};

static struct table_site *site_of(const struct ledger_entry *entry)
{
    return site_table_at(agent.table, entry->site);
}

static void enter(const struct adapter *maker, uintptr_t address, size_t bytes,
                  const struct table_site *site)
{
    struct ledger_entry *entry = site ? ledger_enter(address) : ledger_find(address);
    if (entry)
        *entry = (struct ledger_entry){address, maker, bytes < UINT32_MAX ? (uint32_t)bytes : 0,
                                       site ? site_table_ref(agent.table, site) : 0, 0};
}

enum object_role tracking_made(const struct adapter *adapter, const struct call *call,
                               uintptr_t object, size_t bytes)
{
    const struct table_site *site = observe_site(adapter, call, false);
    enum object_role role = site ? site->role : ROLE_NONE;
    enter(adapter, object, bytes, role || agent.orders.tracking >= TRACK_FATES ? site : NULL);
    return role;
}

void tracking_note_block(const struct call *call, uintptr_t block, size_t bytes)
{
    if (agent.orders.tracking == TRACK_HOLDERS)
        enter(NULL, block, bytes, observe_site(NULL, call, false));
}

void tracking_name(uintptr_t object, const char *type)
{
    static _Atomic table_ref last; /* a site's objects mostly have one type */
    struct ledger_entry *entry = ledger_find(object);
    table_ref text = last;
    if (!entry)
        return;
    if (!text || strcmp(site_table_at(agent.table, text), type) != 0)
        last = text = site_table_add_text(agent.table, type);
    entry->type = text;
}

/* The first watched object speaks for its site, unless a later one has a worse fate or a holder. */
static void describe(const struct ledger_entry *entry, enum object_fate fate)
{
    static _Atomic unsigned searches;
    struct site_table *table = agent.table;
    const struct table_lost *known = table->lost ? site_table_at(table, table->lost) : NULL;
    if (known && known->holder_kind)
        return;
    struct table_lost lost = {.runtime = (uint8_t)adapters_number(entry->maker),
                              .fate = (uint8_t)fate,
                              .injection = table->last_injection,
                              .type = entry->type};
    if (fate != FATE_VISITED && searches++ < MAX_HOLDER_SEARCHES)
        holders_find(entry, &lost);
    if (known && !lost.holder_kind && fate <= known->fate)
        return;
    struct table_lost *record = site_table_allocate(table, sizeof *record);
    if (record) {
        *record = lost;
        table->lost = site_table_ref(table, record);
    }
}

static void meet_fate(const struct ledger_entry *entry, enum object_fate fate)
{
    struct table_site *site = site_of(entry);
    if (site->role == ROLE_WATCHED)
        describe(entry, fate);
    struct site_table *table = agent.table;
    struct table_loss *loss = site_table_find(table, &table->losses, site->key);
    if (!loss && (loss = site_table_allocate(table, sizeof *loss))) {
        *loss = (struct table_loss){.key = site->key, .site = entry->site};
        loss = site_table_insert(table, &table->losses, loss);
    }
    if (loss)
        loss->count++;
}

enum object_role tracking_gone(uintptr_t object, enum object_fate fate)
{
    struct ledger_entry *entry = ledger_find(object);
    if (!entry)
        return ROLE_NONE;
    struct ledger_entry gone = *entry;
    entry->site = 0;
    if (gone.maker && fate != FATE_NONE)
        meet_fate(&gone, fate);
    return site_of(&gone)->role;
}

void tracking_survey(const struct adapter *adapter, object_judge *judge, void *context)
{
    size_t count;
    const struct ledger_entry *entries = ledger_entries(&count);
    for (size_t i = 0; i < count; i++) {
        const struct ledger_entry *entry = &entries[i];
        if (!entry->site || entry->maker != adapter)
            continue;
        struct tracked_object object = {entry->address, entry->bytes, site_of(entry)->role};
        enum object_fate fate = judge(object, context);
        if (fate == FATE_VISITED)
            meet_fate(entry, fate);
        else if (fate != FATE_NONE)
            tracking_gone(entry->address, fate);
    }
}
