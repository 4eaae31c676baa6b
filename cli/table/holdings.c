/* Reads the tallies of heap_records.h. */
#include "holdings.h"

#include "agent/shared/heap_records.h"
#include "table_reader.h"

#include <errno.h>
#include <signal.h>

enum {
    CROWDED_SHARE = 16 /* of the table */
};

struct sum {
    int64_t live_bytes, peak_bytes;
    uint32_t live_blocks;
};

/* A process, and when it was largest. */
struct summit {
    const struct table_process *process;
    int64_t bytes;
    bool is_now; /* it has grown since its last recorded peak, by less than it takes to record */
};

struct holdings {
    GArray *sums;          /* of struct sum */
    GHashTable *numbers;   /* from a site's ref to its index in `sums`, plus 1 */
    struct summit largest; /* its tallies stay in the table, where a snapshot finds them too */
};

struct holdings *holdings_new(void)
{
    struct holdings *holdings = g_new0(struct holdings, 1);
    holdings->sums = g_array_new(FALSE, TRUE, sizeof(struct sum));
    holdings->numbers = g_hash_table_new(NULL, NULL);
    return holdings;
}

void holdings_free(struct holdings *holdings)
{
    g_array_unref(holdings->sums);
    g_hash_table_unref(holdings->numbers);
    g_free(holdings);
}

static struct sum *sum_of(struct holdings *holdings, const struct table_tally *tally)
{
    void *site = GUINT_TO_POINTER(tally->site & ~(table_ref)TALLY_INHERITED);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(holdings->numbers, site));
    if (!number) {
        number = g_array_set_size(holdings->sums, holdings->sums->len + 1)->len;
        g_hash_table_insert(holdings->numbers, site, GUINT_TO_POINTER(number));
    }
    return &g_array_index(holdings->sums, struct sum, number - 1);
}

static GPtrArray *pages_of(const struct site_table *table, const struct table_process *process)
{
    return table_list(table, process->last_page, sizeof(struct table_tally_page));
}

static GPtrArray *tallies_of(const struct site_table *table, const struct table_process *process)
{
    g_autoptr(GPtrArray) pages = pages_of(table, process);
    GPtrArray *tallies = g_ptr_array_sized_new(pages->len * TALLIES_PER_PAGE);
    for (guint i = 0; i < pages->len; i++) {
        struct table_tally_page *page = pages->pdata[i];
        for (size_t j = 0; j < TALLIES_PER_PAGE; j++)
            if (page->tallies[j].site)
                g_ptr_array_add(tallies, &page->tallies[j]);
    }
    return tallies;
}

/* Sums wrap, since the program may have scribbled on the table. */
static void add(int64_t *sum, int64_t bytes)
{
    (void)__builtin_add_overflow(*sum, bytes, sum);
}

/* Adds what the process holds if that `counts`, and measures it. */
static struct summit take(struct holdings *holdings, const struct site_table *table,
                          const struct table_process *process, bool counts)
{
    g_autoptr(GPtrArray) tallies = tallies_of(table, process);
    int64_t now = 0, at_peak = 0;
    for (guint i = 0; i < tallies->len; i++) {
        const struct table_tally *tally = tallies->pdata[i];
        struct sum *sum = sum_of(holdings, tally);
        add(&now, tally->bytes);
        add(&at_peak, tally_at_peak(tally, peak_bytes_of(process->peak)));
        if (counts && !process->has_execed && !(tally->site & TALLY_INHERITED)) {
            add(&sum->live_bytes, tally->bytes);
            sum->live_blocks += tally->blocks;
        }
    }
    return (struct summit){process, MAX(now, at_peak), now > at_peak};
}

static bool has_ended(const struct site_table *table, const struct table_process *process)
{
    return !table->heap.has_pid_namespace && process->pid > 0 && kill(process->pid, 0) != 0 &&
           errno == ESRCH;
}

static void retire(struct site_table *table, struct table_process *process)
{
    process->is_retired = true;
    g_autoptr(GPtrArray) pages = pages_of(table, process);
    if (pages->len == 0)
        return;
    struct table_tally_page *oldest = pages->pdata[0];
    uint64_t head = table->heap.spare_pages;
    do
        oldest->previous = (table_ref)head;
    while (!atomic_compare_exchange_weak(&table->heap.spare_pages, &head,
                                         spare_pages_head(head, process->last_page)));
    table->heap.pages_in_use -= pages->len;
}

static GPtrArray *processes_left(const struct holdings *holdings, const struct site_table *table)
{
    g_autoptr(GPtrArray) all =
        table_list(table, table->heap.last_process, sizeof(struct table_process));
    GPtrArray *left = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        struct table_process *process = all->pdata[i];
        if (!process->is_retired && process != holdings->largest.process)
            g_ptr_array_add(left, process);
    }
    return left;
}

/* Returns the process that is not the largest of the two, or null. */
static const struct table_process *compare(struct holdings *holdings, struct summit summit)
{
    const struct table_process *former = holdings->largest.process;
    if (former && summit.bytes <= holdings->largest.bytes)
        return summit.process;
    holdings->largest = summit;
    return former;
}

void holdings_make_room(struct holdings *holdings, struct site_table *table)
{
    if (table->heap.pages_in_use * sizeof(struct table_tally_page) < table->size / CROWDED_SHARE)
        return;
    g_autoptr(GPtrArray) processes = processes_left(holdings, table);
    for (guint i = 0; i < processes->len; i++) {
        if (!has_ended(table, processes->pdata[i]))
            continue;
        const struct table_process *smaller =
            compare(holdings, take(holdings, table, processes->pdata[i], true));
        if (smaller)
            retire(table, (struct table_process *)smaller);
    }
}

void holdings_gather(struct holdings *holdings, const struct site_table *table,
                     enum holders holders)
{
    g_autoptr(GPtrArray) processes = processes_left(holdings, table);
    for (guint i = 0; i < processes->len; i++) {
        const struct table_process *process = processes->pdata[i];
        compare(holdings, take(holdings, table, process,
                               holders == ALL_PROCESSES || !has_ended(table, process)));
    }
    const struct summit *largest = &holdings->largest;
    if (!largest->process)
        return;
    g_autoptr(GPtrArray) tallies = tallies_of(table, largest->process);
    for (guint i = 0; i < tallies->len; i++) {
        const struct table_tally *tally = tallies->pdata[i];
        add(&sum_of(holdings, tally)->peak_bytes,
            largest->is_now ? tally->bytes
                            : tally_at_peak(tally, peak_bytes_of(largest->process->peak)));
    }
}

/* A snapshot may read one thread's free, and miss another's allocation of that block. */
struct result_holding holdings_at(const struct holdings *holdings, const struct site_table *table,
                                  const struct table_site *site)
{
    guint number = GPOINTER_TO_UINT(
        g_hash_table_lookup(holdings->numbers, GUINT_TO_POINTER(site_table_ref(table, site))));
    if (!number)
        return (struct result_holding){0};
    const struct sum *sum = &g_array_index(holdings->sums, struct sum, number - 1);
    return (struct result_holding){
        .live_bytes = (uint64_t)MAX(sum->live_bytes, 0),
        .live_blocks = sum->live_blocks <= INT32_MAX ? sum->live_blocks : 0,
        .peak_bytes = (uint64_t)MAX(sum->peak_bytes, 0),
        .is_known = true,
    };
}
