/* Has the blocks sorted, by LeakSanitizer or by reachability.c, and counts them at their sites. */
#include "leak_search.h"

#include "agent/shared/heap_records.h"
#include "agent/sites/agent.h"
#include "agent/sites/observe.h"
#include "live_heap.h"
#include "reachability.h"
#include "sanitizer.h"
#include "scrubbing.h"
#include "unwind/base/thread_blocks.h"

#include <stdlib.h>
#include <string.h>

enum {
    STALE_STACK_BYTES = 32 << 10
};

static bool is_started;
static atomic_bool has_failed;
static main_function *real_main;
static THREAD_LOCAL uintptr_t main_caller_sp; /* 0 until main has returned, and in other threads */
static struct census census;

/* With report_objects=1, each leak's heading is followed by lines such as "0x6020 (48 bytes)". */
bool leak_search_hear(const char *text)
{
    static enum reach heading;
    if (!census.entries)
        return false;
    if (strstr(text, "irect leak of "))
        heading = *text == 'D' ? REACH_LOST : REACH_THROUGH_LOST;
    if (strncmp(text, "0x", strlen("0x")) != 0)
        return strcmp(text, "Objects leaked above:\n") == 0;
    struct census_entry *entry = census_find(&census, strtoul(text, NULL, 16));
    if (entry)
        entry->reach = heading;
    return true;
}

static struct table_leak *record_of(table_ref site)
{
    struct site_table *table = agent.table;
    uint64_t id = ((const struct table_site *)site_table_at(table, site))->key;
    struct table_leak *leak = site_table_find(table, &table->heap.leaks, id);
    if (leak || !(leak = site_table_allocate(table, sizeof *leak)))
        return leak;
    leak->key = id;
    leak->site = site;
    return site_table_insert(table, &table->heap.leaks, leak);
}

static void count_block(const struct census_entry *entry)
{
    table_ref site = live_heap_own_site(entry->block);
    struct table_leak *leak = site ? record_of(site) : NULL;
    if (!leak)
        return;
    if (entry->reach == REACH_FROM_ROOT) {
        leak->reachable++;
        return;
    }
    leak->lost++;
    leak->heads += entry->reach == REACH_LOST;
    leak->lost_bytes += entry->block.bytes;
}

/* LeakSanitizer reads the frames that run when it stops the world, and those have gaps. */
__attribute__((noinline)) static void clear_stale_stack(void)
{
    char stale[STALE_STACK_BYTES];
    explicit_bzero(stale, sizeof stale);
}

static void search(int status, void *unused)
{
    (void)status, (void)unused;
    if (!main_caller_sp || (agent.orders.injections != INJECT_NOWHERE && !has_failed))
        return;
    observe_stop_in_thread();
    scrubbing_freeze();
    leak_checker *sanitizer = sanitizer_leak_checker();
    if (!census_take(&census, sanitizer ? REACH_FROM_ROOT : REACH_LOST))
        return;
    clear_stale_stack();
    if (sanitizer)
        sanitizer();
    else if (!census_search(&census, main_caller_sp))
        return;
    for (size_t i = 0; i < census.count; i++)
        count_block(&census.entries[i]);
    agent.table->heap.has_searched = true;
}

/* The first function to be registered is the last to run. */
void leak_search_start(void)
{
    is_started = on_exit(search, NULL) == 0;
}

static int run_main(int argc, char **argv, char **environment)
{
    int status = real_main(argc, argv, environment);
    main_caller_sp = call_sp(THIS_CALL());
    clear_stale_stack();
    return status;
}

main_function *leak_search_wrap(main_function *main)
{
    real_main = main;
    return is_started ? run_main : main;
}

void leak_search_note_failure(void)
{
    has_failed = true;
}
