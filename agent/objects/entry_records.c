/* Only a run that records all sites keeps the list. */
#include "entry_records.h"

#include "agent/sites/frame_records.h"

void entry_records_add(uintptr_t address, bool is_function)
{
    struct site_table *table = agent.table;
    if (agent.mode != AGENT_GC || !agent.orders.records_all)
        return;
    struct table_entry_point *record = site_table_allocate(table, sizeof *record);
    if (!record)
        return;
    record->frame = frame_record_at(address, 0, &(struct managed_name){0});
    record->is_function = is_function;
    site_table_push(table, &table->last_entry_point, &record->previous);
}
