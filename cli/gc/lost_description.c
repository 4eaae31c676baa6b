/* Names the object and its holder, and chooses the advice among its runtime's. */
#include "lost_description.h"

#include "cli/report/wording.h"
#include "cli/stress/failure.h"
#include "cli/table/injection_list.h"
#include "cli/table/table_reader.h"
#include "runtime/adapters/runtime_facts.h"

static const char *const fate_names[] = {
    [FATE_VISITED] = "visited", [FATE_MOVED] = "moved", [FATE_FREED] = "freed"};

static uint32_t number_of_injection(const struct site_table *table, table_ref ref)
{
    const struct table_injection *entry = table_record(table, ref, sizeof *entry);
    const struct table_site *site = entry ? table_record(table, entry->site, sizeof *site) : NULL;
    g_autoptr(GArray) made = table_injections(table);
    for (guint i = 0; site && i < made->len; i++)
        if (injection_list_at(made, i)->site == site->key &&
            injection_list_at(made, i)->hit == entry->hit)
            return i + 1;
    return made->len == 1;
}

/* Fills in the holder, and says in `advice` what it is. */
static void describe_holder(const struct stress *stress, const struct run *run,
                            const struct table_lost *record, struct result_lost *lost,
                            GString *advice)
{
    const struct table_site *site = table_record(run->table, record->holder_site, sizeof *site);
    struct table_frame *frame = table_record(run->table, record->holder_frame, sizeof *frame);
    lost->holder_stack = failure_stack(stress, run, site ? site->stack : 0);
    if (record->holder_kind == HOLDER_GLOBAL) {
        lost->holder = frame ? table_names_variable(stress->names, run->table, frame) : NULL;
        g_string_printf(advice, "The variable %s still pointed to it. ",
                        lost->holder ?: "(unknown)");
        return;
    }
    lost->holder =
        results_intern(stress->results, record->holder_kind == HOLDER_HEAP
                                            ? "block from malloc"
                                            : table_text(run->table, record->holder_type));
    g_autofree char *holder = wording_object(lost->holder);
    g_string_printf(advice, "A%s still pointed to it", holder + 1);
    if (frame) {
        struct result_stack named = table_names_frame(stress->names, run->table, frame);
        const struct result_frame *marker =
            results_frame(stress->results, named.frames[named.depth - 1]);
        g_autofree char *name = wording_frame(marker);
        lost->marker = results_intern(stress->results, name);
        g_string_append_printf(advice, ", and reports its references in %s", name);
        if (marker->file)
            g_string_append_printf(advice, " at %s:%u", basename(marker->file), marker->line);
    }
    g_string_append(advice, ". ");
}

static const char *likely_fix(const struct table_lost *record)
{
    const struct runtime_facts *facts = runtime_facts[record->runtime];
    if (record->fate != FATE_FREED)
        return record->fate == FATE_MOVED ? facts->if_moved : facts->if_visited;
    return facts->if_freed[record->holder_kind] ?: facts->if_freed[HOLDER_NONE];
}

bool lost_describe(const struct stress *stress, const struct run *failing, const struct run *cured,
                   uint64_t site, struct lost_object *lost)
{
    struct site_table *table = failing->table;
    const struct table_lost *record = table_record(table, table->lost, sizeof *record);
    const struct table_site *maker = site_table_find(table, &table->sites, site);
    if (!record || !maker || record->runtime >= G_N_ELEMENTS(runtime_facts) - 1 ||
        record->fate == FATE_NONE || record->fate > FATE_FREED ||
        record->holder_kind >= HOLDER_KINDS)
        return false;

    struct result_lost *result = &lost->result;
    *lost = (struct lost_object){.site = site};
    result->type = results_intern(stress->results, table_text(table, record->type));
    result->fate = fate_names[record->fate];
    result->injection = number_of_injection(table, record->injection);
    result->stack = failure_stack(stress, failing, maker->stack);
    if (!cured->table->has_touch) /* or else the touch may be of another object */
        result->used = failure_stack(stress, failing, table->touch_stack);
    g_autoptr(GString) advice = g_string_new(NULL);
    if (record->holder_kind != HOLDER_NONE)
        describe_holder(stress, failing, record, result, advice);
    result->advice =
        results_intern(stress->results, g_string_append(advice, likely_fix(record) ?: "")->str);
    if (record->fate == FATE_VISITED)
        lost->suspect_type = result->type;
    else if (record->holder_kind == HOLDER_MARKING_OBJECT)
        lost->suspect_type = result->holder;
    return true;
}
