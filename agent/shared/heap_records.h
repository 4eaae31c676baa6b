/* What the site table holds of a run that follows frees, and of sanitizers' reports.
 *
 * Each thread keeps a tally for each site whose blocks it has made or freed, so threads share no
 * cache line and a process may die at any moment. A site holds the sum of its tallies.
 *
 * Nothing is copied at a new peak. A tally keeps its old value when it first changes after one. */
#pragma once

#include "site_table.h"

enum {
    /* Added to a tally's site: its blocks came through fork. They are live in the parent's tallies,
     * and count here towards the peak only. */
    TALLY_INHERITED = 1,
    TALLIES_PER_PAGE = 63,
    PEAK_BITS = 48,
};

struct table_tally {
    table_ref site;
    uint32_t blocks; /* modulo 2^32, since a thread may free more than it has made */
    int64_t bytes;
    int64_t bytes_at_peak;
    uint64_t peak; /* the process's, when this tally last changed */
};

struct table_tally_page {
    table_ref previous;
    _Atomic uint32_t taken; /* may pass TALLIES_PER_PAGE */
    char padding[sizeof(struct table_tally) - 2 * sizeof(uint32_t)];
    struct table_tally tallies[TALLIES_PER_PAGE];
};

struct table_process {
    table_ref previous;
    int32_t pid;
    _Atomic table_ref last_page;
    _Atomic bool has_execed; /* so its blocks are gone */
    _Atomic bool is_retired; /* the command has taken its counts, and given its pages to others */
    /* The most bytes that it has been seen to hold. The bits above PEAK_BITS are live_heap.c's. */
    _Atomic uint64_t peak;
};

/* What the searches for leaks have found of one site's blocks. */
struct table_leak {
    uint64_t key; /* the site's id */
    _Atomic uint64_t lost_bytes;
    table_ref site;
    _Atomic uint32_t reachable, lost;
    _Atomic uint32_t heads; /* of the lost: those that no other lost block points to */
};

enum {
    REPORT_TEXT_BYTES = 16 << 10,
    MAX_REPORTS = 256,
};

/* What a sanitizer has printed of one error. */
struct table_report {
    table_ref previous;
    table_ref stack; /* of the thread that printed it */
    uint32_t length;
    char text[REPORT_TEXT_BYTES];
};

static inline uint64_t peak_bytes_of(uint64_t word)
{
    return word & ((UINT64_C(1) << PEAK_BITS) - 1);
}

static inline int64_t tally_at_peak(const struct table_tally *tally, uint64_t peak)
{
    return tally->peak == peak ? tally->bytes_at_peak : tally->bytes;
}

/* The head of the list of spare pages is a ref below a count of changes, so that no process can
 * take a list that has changed for the one that it has read. */
static inline uint64_t spare_pages_head(uint64_t old_head, table_ref first)
{
    return ((old_head >> 32) + 1) << 32 | first;
}
