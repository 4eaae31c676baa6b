/* Makes tallies as threads first need them, and starts anew in the child of a fork. */
#include "tallies.h"

#include "agent/shared/table_mapping.h"
#include "agent/sites/agent.h"
#include "agent/sites/key_cache.h"
#include "block_map.h"
#include "lasting_memory.h"
#include "unwind/base/likely.h"
#include "unwind/base/memory.h"
#include "unwind/base/system_call.h"
#include "unwind/base/thread_blocks.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

enum {
    LINE_BYTES = 64,
    LABELS_PER_CHUNK = 1 << 12,
};

/* It is zero again after any kind of fork, also one that runs no handlers. */
static struct since_fork {
    struct table_process *_Atomic process;
    _Atomic uint32_t talliers;
} * since_fork;

static struct thread_blocks talliers = {.block_size = sizeof(struct tallier)};
static struct key_cache labels_by_key;
static void *_Atomic label_chunks[BLOCK_LABELS / LABELS_PER_CHUNK];

static THREAD_LOCAL struct {
    struct thread_claim claim;
    bool has_stopped;
} thread;

/* Emulators accept MADV_WIPEONFORK and ignore it. */
static void wipe(void)
{
    memset(since_fork, 0, sizeof *since_fork);
}

bool tallies_start(void)
{
    if (!(since_fork = memory_map(sizeof *since_fork)))
        return false;
    system_call(SYS_madvise, since_fork, sizeof *since_fork, MADV_WIPEONFORK);
    pthread_atfork(NULL, NULL, wipe);
    return true;
}

static void *allocate_own_lines(size_t size)
{
    int saved_errno = errno;
    char *space = site_table_allocate(agent.table, size + -size % LINE_BYTES + LINE_BYTES);
    errno = saved_errno;
    return space ? space + -(uintptr_t)space % LINE_BYTES : NULL;
}

static struct table_process *enter_process(void)
{
    struct table_process *known = since_fork->process;
    struct table_process *fresh = known ? NULL : allocate_own_lines(sizeof *fresh);
    if (!fresh || !atomic_compare_exchange_strong(&since_fork->process, &known, fresh))
        return known;
    fresh->pid = (int32_t)system_call(SYS_getpid);
    if (fresh->pid == 1)
        agent.table->heap.has_pid_namespace = true;
    site_table_push(agent.table, &agent.table->heap.last_process, &fresh->previous);
    return fresh;
}

/* The drift stays, as it is a part of the total that fork has copied. */
__attribute__((noinline)) static struct tallier *enter_thread(void)
{
    static _Atomic uint32_t last_number;
    struct tallier *tallier = thread.claim.block ?: thread_blocks_claim(&talliers, &thread.claim);
    struct table_process *process = enter_process();
    if (!tallier || !process || process->is_retired) {
        agent.table->heap.is_inexact = true;
        return NULL;
    }
    if (tallier->process != process) {
        *tallier = (struct tallier){tallier->drift, process, NULL, ++last_number};
        since_fork->talliers++;
    }
    return tallier;
}

struct tallier *tallies_own(void)
{
    struct tallier *tallier = thread.claim.block;
    const struct table_process *process = since_fork->process;
    if (UNLIKELY(thread.has_stopped))
        return NULL;
    if (LIKELY(tallier && process && tallier->process == process && !process->is_retired))
        return tallier;
    return enter_thread();
}

static struct table_tally_page *take_spare_page(struct site_table *table)
{
    for (uint64_t head = table->heap.spare_pages; (table_ref)head;) {
        struct table_tally_page *page = site_table_at(table, (table_ref)head);
        if (!table_mapping_reach(table, (table_ref)head + sizeof *page))
            break;
        if (atomic_compare_exchange_weak(&table->heap.spare_pages, &head,
                                         spare_pages_head(head, page->previous)))
            return memset(page, 0, sizeof *page);
    }
    return NULL;
}

static struct table_tally *new_tally(struct tallier *tallier)
{
    struct site_table *table = agent.table;
    struct table_tally_page *page = tallier->page;
    uint32_t index = page ? page->taken++ : TALLIES_PER_PAGE;
    if (index < TALLIES_PER_PAGE)
        return &page->tallies[index];
    if (!(page = take_spare_page(table)) && !(page = allocate_own_lines(sizeof *page)))
        return NULL;
    page->taken = 1;
    table->heap.pages_in_use++;
    site_table_push(table, &tallier->process->last_page, &page->previous);
    tallier->page = page;
    return page->tallies;
}

__attribute__((noinline)) static uint32_t new_label(struct tallier *tallier, table_ref site,
                                                    uint64_t key)
{
    static _Atomic uint64_t last_label;
    int saved_errno = errno;
    struct table_tally *tally = new_tally(tallier);
    errno = saved_errno;
    uint64_t label = tally ? ++last_label : BLOCK_LABELS;
    struct label *chunk = label < BLOCK_LABELS
                              ? lasting_memory_at(&label_chunks[label / LABELS_PER_CHUNK],
                                                  LABELS_PER_CHUNK * sizeof *chunk)
                              : NULL;
    if (!chunk) {
        agent.table->heap.is_inexact = true;
        return 0;
    }
    tally->site = site;
    chunk[label % LABELS_PER_CHUNK] =
        (struct label){site, site_table_ref(agent.table, tally),
                       site_table_ref(agent.table, tallier->process), tallier->number};
    key_cache_add(&labels_by_key, key, (uint32_t)label);
    return (uint32_t)label;
}

/* If the cache forgets a tally, the site gets a second one, which does no harm. A read that races
 * with its writers may give another key's label. */
uint32_t tallies_find(struct tallier *tallier, table_ref site)
{
    uint64_t key = adapter_mix(0, (uint64_t)tallier->number << 32 | site);
    uint32_t label;
    if (LIKELY(key_cache_find(&labels_by_key, key, &label) && tallies_label(label)->site == site &&
               tallies_label(label)->tallier == tallier->number))
        return label;
    return new_label(tallier, site, key);
}

const struct label *tallies_label(uint32_t label)
{
    const struct label *chunk = label_chunks[label / LABELS_PER_CHUNK];
    return &chunk[label % LABELS_PER_CHUNK];
}

bool tallies_are_shared(void)
{
    return since_fork->talliers > 1;
}

struct table_process *tallies_process(void)
{
    return since_fork ? since_fork->process : NULL;
}

void tallies_stop_in_thread(void)
{
    thread.has_stopped = true;
}
