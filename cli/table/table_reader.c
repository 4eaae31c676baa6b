/* Reads a site table after its run. */
#include "table_reader.h"

#include "injection_list.h"

#include <string.h>
#include <sys/mman.h>

const char *table_text(const struct site_table *table, table_ref ref)
{
    const char *text = table_record(table, ref, 1);
    return text && memchr(text, '\0', table->size - ref) ? text : NULL;
}

GPtrArray *table_list(const struct site_table *table, table_ref last, size_t size)
{
    GPtrArray *records = g_ptr_array_new();
    size_t most = table->used / size;
    for (table_ref *record; records->len < most && (record = table_record(table, last, size));) {
        g_ptr_array_add(records, record);
        last = *record;
    }
    for (guint i = 0, j = records->len - 1; i < records->len / 2; i++, j--) {
        void *newer = records->pdata[i];
        records->pdata[i] = records->pdata[j];
        records->pdata[j] = newer;
    }
    return records;
}

void table_gather_counts(struct site_table *table)
{
    g_autoptr(GPtrArray) threads =
        table_list(table, atomic_exchange(&table->last_counters, 0), sizeof(struct table_counters));
    for (guint i = 0; i < threads->len; i++) {
        const struct table_counters *counters = threads->pdata[i];
        for (size_t slot = 0; slot < COUNTERS_PER_BLOCK; slot++) {
            const struct table_counter *counter = &counters->slots[slot];
            struct table_site *site = table_record(table, counter->site, sizeof *site);
            if (site) {
                site->hits += counter->hits;
                site->bytes += counter->bytes;
            }
        }
    }
}

enum {
    WORD_BITS = 64
};

/* A bit for each offset in the table at which a record can lie, set where a site starts. */
static uint64_t *mark_sites(const struct site_table *table, size_t word_count)
{
    uint64_t *marks = g_new0(uint64_t, word_count);
    for (unsigned level = 0; level < INDEX_LEVELS; level++) {
        size_t count = table_index_entries(level);
        const uint64_t *entries =
            table_record(table, table->sites.levels[level], count * sizeof *entries);
        for (size_t i = 0; entries && i < count; i++) {
            size_t bit = (table_ref)entries[i] / RECORD_ALIGNMENT;
            if (bit / WORD_BITS < word_count)
                marks[bit / WORD_BITS] |= (uint64_t)1 << bit % WORD_BITS;
        }
    }
    return marks;
}

GPtrArray *table_sites(struct site_table *table)
{
    /* Nearly every page is about to be written, and one call is cheaper than a fault for each. */
    madvise(table, MIN(table->used, table->size), MADV_POPULATE_WRITE);
    table_gather_counts(table);
    size_t word_count = MIN(table->used, table->size) / RECORD_ALIGNMENT / WORD_BITS + 1;
    g_autofree uint64_t *marks = mark_sites(table, word_count);
    GPtrArray *sites = g_ptr_array_new();
    for (size_t word = 0; word < word_count; word++) {
        for (uint64_t bits = marks[word]; bits; bits &= bits - 1) {
            size_t bit = word * WORD_BITS + (size_t)__builtin_ctzll(bits);
            struct table_site *site =
                table_record(table, (table_ref)(bit * RECORD_ALIGNMENT), sizeof *site);
            if (site && site->hits)
                g_ptr_array_add(sites, site);
        }
    }
    return sites;
}

GArray *table_injections(const struct site_table *table)
{
    g_autoptr(GPtrArray) entries =
        table_list(table, table->last_injection, sizeof(struct table_injection));
    GArray *list = injection_list_new();
    for (guint i = 0; i < entries->len; i++) {
        const struct table_injection *entry = entries->pdata[i];
        const struct table_site *site = table_record(table, entry->site, sizeof *site);
        if (!site || entry->retracted || entry->hit >> MAX_ROUNDS)
            continue;
        struct listed_injection injection = {site->key, entry->hit, entry->collections,
                                             entry->after_extension};
        g_array_append_val(list, injection);
    }
    return list;
}

GPtrArray *table_list_runtimes(const struct site_table *table)
{
    return table_list(table, table->last_runtime, sizeof(struct table_runtime));
}

char *table_runtimes(const struct site_table *table)
{
    g_autoptr(GPtrArray) runtimes = table_list_runtimes(table);
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < runtimes->len; i++) {
        const struct table_runtime *runtime = runtimes->pdata[i];
        const char *name = table_text(table, runtime->name);
        if (name && !runtime->refusal && !runtime->note && !strstr(names->str, name))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", name);
    }
    return g_string_free(names, names->len == 0);
}

GPtrArray *table_index(const struct site_table *table, const struct table_index *index, size_t size)
{
    GPtrArray *records = g_ptr_array_new();
    for (unsigned level = 0; level < INDEX_LEVELS; level++) {
        size_t count = table_index_entries(level);
        const uint64_t *entries =
            table_record(table, index->levels[level], count * sizeof *entries);
        for (size_t i = 0; entries && i < count; i++) {
            void *record = table_record(table, (table_ref)entries[i], size);
            if (record)
                g_ptr_array_add(records, record);
        }
    }
    return records;
}

GPtrArray *table_losses(const struct site_table *table)
{
    return table_index(table, &table->losses, sizeof(struct table_loss));
}

GPtrArray *table_breaches(const struct site_table *table)
{
    return table_list(table, table->last_breach, sizeof(struct table_breach));
}

GPtrArray *table_counter_reads(const struct site_table *table)
{
    return table_list(table, table->last_counter_read, sizeof(struct table_counter_read));
}

GPtrArray *table_entry_points(const struct site_table *table)
{
    return table_list(table, table->last_entry_point, sizeof(struct table_entry_point));
}

GPtrArray *table_blind_spots(const struct site_table *table)
{
    GPtrArray *spots = table_index(table, &table->blind_spots, sizeof(struct table_blind_spot));
    for (guint i = spots->len; i-- > 0;) {
        const struct table_blind_spot *spot = spots->pdata[i];
        if (spot->count <= 0 || !table_text(table, spot->name))
            g_ptr_array_remove_index(spots, i);
    }
    return spots;
}
