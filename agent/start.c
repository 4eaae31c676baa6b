/* Starts the agent in a process. */
#include "agent/sites/agent.h"

#include "agent/dump/crash.h"
#include "agent/dump/dump.h"
#include "agent/heap/following.h"
#include "agent/heap/leak_search.h"
#include "agent/heap/sanitizer.h"
#include "agent/hooks/block_care.h"
#include "agent/hooks/heap_hooks.h"
#include "agent/hooks/new_hooks.h"
#include "agent/hooks/sanitizer_hooks.h"
#include "agent/objects/breaches.h"
#include "agent/objects/entry_records.h"
#include "agent/objects/tracking.h"
#include "agent/shared/options.h"
#include "agent/shared/table_mapping.h"
#include "agent/sites/blind_spots.h"
#include "agent/sites/injection.h"
#include "agent/sites/observe.h"
#include "agent/sites/scope.h"
#include "runtime/adapters/adapters.h"
#include "runtime/adapters/blocks.h"
#include "runtime/adapters/dex/dex_adapter.h"
#include "runtime/adapters/exports.h"
#include "unwind/base/system_call.h"
#include "unwind/patch/libc_binding.h"
#include "unwind/walk/capture.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

struct agent agent;
static const char *first_argument; /* the program's, or null */

static bool is_text(table_ref ref, const char *text)
{
    return ref ? text && strcmp(site_table_at(agent.table, ref), text) == 0 : !text;
}

static void report_runtime(const struct adapter *adapter, const char *refusal, const char *note)
{
    struct site_table *table = agent.table;
    if (!table)
        return;
    if (!refusal && adapter->has_extensions)
        table->has_extensions = true;
    struct table_runtime *runtime;
    table_ref last = table->last_runtime;
    if (!table_mapping_reach(table, table->used))
        return;
    for (table_ref ref = last; ref; ref = runtime->previous) {
        runtime = site_table_at(table, ref);
        if (is_text(runtime->name, adapter->name) && is_text(runtime->refusal, refusal) &&
            is_text(runtime->note, note))
            return;
    }
    runtime = site_table_allocate(table, sizeof *runtime);
    if (!runtime)
        return;
    runtime->name = site_table_add_text(table, adapter->name);
    runtime->refusal = refusal ? site_table_add_text(table, refusal) : 0;
    runtime->note = note ? site_table_add_text(table, note) : 0;
    site_table_push(table, &table->last_runtime, &runtime->previous);
    if (!refusal && !note && block_host.serve && !adapter->reports_frees)
        report_runtime(
            adapter, NULL,
            "its own heap is untracked, so live and peak bytes are those of malloc only");
}

static void register_process(void)
{
    agent.table->pids[agent.table->process_count++ % TABLE_PIDS] = (int32_t)system_call(SYS_getpid);
}

static void in_forked_child(void)
{
    register_process();
    observe_in_forked_child();
}

/* The program may overwrite its environment, as setproctitle does. */
static const char *lasting_copy(const char *text)
{
    table_ref copy = text ? site_table_add_text(agent.table, text) : 0;
    return copy ? site_table_at(agent.table, copy) : NULL;
}

static void join_run(struct site_table *table)
{
    static const enum agent_mode modes[] = {
        [RUN_SITES] = AGENT_SITES, [RUN_GC] = AGENT_GC, [RUN_OOM] = AGENT_OOM};
    agent.table = table;
    agent.orders = table->orders;
    agent.module_globs = lasting_copy(option_text(OPTION_MODULE));
    agent.stresses_all = option_is_on(OPTION_ALL);
    agent.depth = option_number(OPTION_DEPTH, SITE_MAX_DEPTH);
    agent.rounds = option_number(OPTION_HITS, 0);
    agent.is_thorough = option_is_on(OPTION_THOROUGH) || agent.stresses_all || agent.rounds > 1;
    agent.mode = modes[table->orders.mode];
    if (table->process_count) /* the start of the first one was not counted */
        blind_spots_note_arrival(first_argument);
    register_process();
    pthread_atfork(NULL, NULL, in_forked_child);
}

static void locate_self(void)
{
    struct dl_find_object self;
    if (_dl_find_object(&agent, &self) == 0) {
        agent.start = (uintptr_t)self.dlfo_map_start;
        agent.end = (uintptr_t)self.dlfo_map_end;
    }
}

static void offer_objects(void)
{
    object_host = (struct object_host){
        .tracks = agent.orders.tracking != TRACK_NOTHING,
        .tracks_all = agent.orders.tracking >= TRACK_FATES,
        .checks = agent.orders.checks,
        .suspects = agent.orders.suspects,
        .made = tracking_made,
        .name = tracking_name,
        .gone = tracking_gone,
        .survey = tracking_survey,
        .checking = breaches_note_check,
        .suspect = breaches_note_suspicion,
        .breach = breaches_record,
        .counters_read = breaches_record_read,
        .extension_noticed = entry_records_add,
        .is_in_extension = observe_is_in_extension,
        .is_chosen = scope_is_chosen,
        .guard_next_block = block_care_guard_next,
        .arm_trap = crash_arm_trap,
    };
}

static void start(void)
{
    int saved_errno = errno;
    locate_self();
    const char *failure = capture_start();
    const char *table_path = option_text(OPTION_TABLE);
    struct site_table *table = table_path ? table_mapping_open(table_path) : NULL;
    if (table && failure)
        table->failure = site_table_add_text(table, failure);
    else if (table)
        join_run(table);

    dex_adapter_load_mapping(option_text(OPTION_MAPPING));
    if (agent.table)
        sanitizer_find();
    following_start();
    new_hooks_start();
    offer_objects();
    adapters_start(&(struct adapter_host){
        .mode = agent.mode,
        .observing = agent.mode == AGENT_SITES || agent.mode == AGENT_GC,
        .is_trial = agent_is_stressing() && !agent.orders.records_all,
        .allocation = observe_managed,
        .retract = injection_retract,
        .report = report_runtime,
        .watch_heap = heap_hooks_watch,
        .poison_frees = block_care_poison,
    });
    dump_start();
    heap_hooks_start();
    sanitizer_hooks_start();
    errno = saved_errno;
}

static bool waits_for_main;

/* The agent is linked to start before every other library, so that it sees what their constructors
 * allocate. That includes libc, whose constructor would set `environ`.
 *
 * But only libc's own functions are sure to work so early. Where an allocator or a sanitizer stands
 * in front of some, the agent starts after the libraries, before the program's constructors. */
__attribute__((constructor)) static void start_early(int argc, char **argv, char **envp)
{
    first_argument = argc > 1 ? argv[1] : NULL;
    if (!environ)
        environ = envp;
    void *first;
    waits_for_main =
        libc_binding_bypass_wrappers() || exports_count_definitions("malloc", &first) > 1;
    exports_find_libc();
    if (!waits_for_main)
        start();
}

INTERPOSE_LIBC(int, __libc_start_main,
               (main_function * main, int argc, char **argv, void *init, void *fini,
                void *rtld_fini, void *stack))
{
    if (waits_for_main)
        start();
    return REAL(__libc_start_main)(leak_search_wrap(main), argc, argv, init, fini, rtld_fini,
                                   stack);
}
