/* Reads a site table after its run. The program was perhaps corrupting its memory, and the table
 * lay in it, so every ref is checked. */
#pragma once

#include "agent/shared/site_table.h"

#include <glib.h>

/* The record at `ref`, or null if that is 0 or `size` bytes there are not in use. */
static inline void *table_record(const struct site_table *table, table_ref ref, size_t size)
{
    bool is_valid = ref >= sizeof *table && ref % sizeof ref == 0 &&
                    ref + size <= MIN(table->used, table->size);
    return is_valid ? site_table_at(table, ref) : NULL;
}

/* A string, or null. */
const char *table_text(const struct site_table *table, table_ref ref);

enum {
    TABLE_MAX_DEPTH = 1 << 16 /* far above what the agent stores; a damaged stack may have no end */
};

/* The frame at *at in a stack, or null at its end. It moves *at on. A link leads to an
 * earlier stack, so a walk ends. */
static inline struct table_frame *table_next_frame(const struct site_table *table, table_ref *at)
{
    const table_ref *word = table_record(table, *at, sizeof *word);
    if (word && *word & STACK_LINK) {
        table_ref outer = *word - STACK_LINK;
        word = outer < *at ? table_record(table, outer, sizeof *word) : NULL;
        *at = outer;
    }
    *at += sizeof *word;
    return word ? table_record(table, *word, sizeof(struct table_frame)) : NULL;
}

/* The records of a list, oldest first. Each has `size` bytes, and starts with `previous`. */
GPtrArray *table_list(const struct site_table *table, table_ref last, size_t size);

/* The records of an index, in no order. Each has `size` bytes. */
GPtrArray *table_index(const struct site_table *table, const struct table_index *index,
                       size_t size);

/* Moves the threads' counts into the sites. */
void table_gather_counts(struct site_table *table);

/* The struct table_site of each site that was hit, with its whole count, in the order of their
 * first hits. */
GPtrArray *table_sites(struct site_table *table);

/* The struct listed_injection of each injection that took place, in order. */
GArray *table_injections(const struct site_table *table);

/* The struct table_runtime of each runtime, refusal and note, oldest first. */
GPtrArray *table_list_runtimes(const struct site_table *table);

/* The names of the runtimes that were accepted, joined by commas, or null. Free it with g_free. */
char *table_runtimes(const struct site_table *table);

/* The struct table_blind_spot of each thing that was not seen. All have a name. */
GPtrArray *table_blind_spots(const struct site_table *table);

/* Each struct table_loss, in no order. */
GPtrArray *table_losses(const struct site_table *table);

/* Each struct table_breach, oldest first. Several processes may have recorded the same. */
GPtrArray *table_breaches(const struct site_table *table);

/* Each struct table_counter_read, and each struct table_entry_point, oldest first. */
GPtrArray *table_counter_reads(const struct site_table *table);
GPtrArray *table_entry_points(const struct site_table *table);
