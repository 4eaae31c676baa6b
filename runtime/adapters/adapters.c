/* Tracks which runtimes are in this process, and attaches their adapters. */
#include "adapters.h"

#include "inner_calls.h"
#include "objects.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

#define ADAPTER(name) extern const struct adapter name##_adapter;
#include "adapter_table.h"
#undef ADAPTER

enum presence {
    ABSENT,
    MAPPED, /* and perhaps not yet relocated */
    ATTACHING,
    ATTACHED,
    DECLINED,
};

enum {
    MAX_NOTES = 4, /* no adapter has more kinds */
    LISTS = 8,
};

static struct runtime {
    const struct adapter *adapter;
    void *marker;
    size_t copies;
    _Atomic enum presence presence;
    _Atomic bool watches_heap;
    _Atomic bool is_adopted; /* `marker` is then any address in it */
    bool has_inner_hooks;
    const char *inner_hooks_note;
    const char *_Atomic refusal;
    const char *_Atomic notes[MAX_NOTES];
} runtimes[] = {
#define ADAPTER(name) {.adapter = &name##_adapter},
#include "adapter_table.h"
#undef ADAPTER
};

#define FOR_EACH_RUNTIME(runtime)                                                                  \
    for (struct runtime * (runtime) = runtimes; (runtime) < runtimes + ADAPTER_COUNT; (runtime)++)

struct adapter_host adapter_host;
struct object_host object_host;

/* Each change publishes the next list, so a thread that finds an adapter also sees all that its
 * `attach` has stored. */
static const struct adapter *attached_lists[LISTS][ADAPTER_COUNT + 1];
const struct adapter *const *_Atomic adapters_attached_list = attached_lists[0];

static struct runtime *runtime_of(const struct adapter *adapter)
{
    struct runtime *runtime = runtimes;
    while (runtime->adapter != adapter)
        runtime++;
    return runtime;
}

unsigned adapters_number(const struct adapter *adapter)
{
    return (unsigned)(runtime_of(adapter) - runtimes);
}

static void set_presence(struct runtime *changed, enum presence presence)
{
    static _Atomic unsigned changes;
    changed->presence = presence;
    const struct adapter **list = attached_lists[++changes % LISTS];
    size_t count = 0;
    FOR_EACH_RUNTIME (runtime)
        if (runtime->presence == ATTACHED)
            list[count++] = runtime->adapter;
    while (count < ADAPTER_COUNT)
        list[count++] = NULL;
    adapters_attached_list = list;
}

static void hook_inner_calls(struct runtime *runtime, const struct dynamic_table *table)
{
    if (!runtime->has_inner_hooks)
        runtime->inner_hooks_note = inner_calls_hook(runtime->adapter, table);
    runtime->has_inner_hooks = true;
}

/* _dl_find_object knows a module from the moment it is relocated. */
static void attach_if_ready(struct runtime *runtime)
{
    struct dl_find_object found;
    enum presence expected = MAPPED;
    if (runtime->presence != MAPPED || _dl_find_object(runtime->marker, &found) != 0 ||
        !atomic_compare_exchange_strong(&runtime->presence, &expected, ATTACHING))
        return;
    const struct module *module = module_at((uintptr_t)runtime->marker);
    const char *refusal = module ? runtime->adapter->attach(module) : "its module cannot be read";
    if (runtime->presence == DECLINED)
        return;
    if (refusal) {
        adapter_decline(runtime->adapter, refusal);
        return;
    }
    struct dynamic_table table = adapter_module_table(module);
    hook_inner_calls(runtime, &table);
    set_presence(runtime, ATTACHED);
    adapter_host.report(runtime->adapter, NULL, NULL);
    if (runtime->inner_hooks_note)
        adapter_note(runtime->adapter, runtime->inner_hooks_note);
}

bool adapter_is_attached(const struct adapter *adapter)
{
    struct runtime *runtime = runtime_of(adapter);
    if (runtime->presence == MAPPED)
        attach_if_ready(runtime);
    return runtime->presence == ATTACHED;
}

void adapter_adopt(const struct adapter *adapter, uintptr_t code)
{
    struct runtime *runtime = runtime_of(adapter);
    if (runtime->presence == ABSENT && !atomic_exchange(&runtime->is_adopted, true)) {
        runtime->marker = (void *)code;
        runtime->presence = MAPPED;
    }
    attach_if_ready(runtime);
}

/* A program that exports even `main` hides nothing. */
void *adapter_find_linked_in(const struct adapter *adapter)
{
    const struct module *program = adapter_host.observing ? adapter_program() : NULL;
    return program && !adapter_symbol(program, "main") && runtime_of(adapter)->presence == ABSENT
               ? adapter_any_symbol(program, adapter->marker)
               : NULL;
}

void adapter_decline(const struct adapter *adapter, const char *reason)
{
    struct runtime *runtime = runtime_of(adapter);
    runtime->refusal = reason;
    set_presence(runtime, DECLINED);
    adapter_watch_heap(adapter, false);
    adapter_host.report(adapter, reason, NULL);
}

void adapter_note(const struct adapter *adapter, const char *text)
{
    struct runtime *runtime = runtime_of(adapter);
    for (size_t i = 0; i < MAX_NOTES; i++) {
        const char *held = NULL;
        if (atomic_compare_exchange_strong(&runtime->notes[i], &held, text))
            adapter_host.report(adapter, NULL, text);
        if (!held || held == text)
            return;
    }
}

void adapters_list_caveats(adapter_caveat_visitor *visit, void *context)
{
    FOR_EACH_RUNTIME (runtime) {
        if (!runtime->adapter->dump_thread && !runtime->adapter->name_compiled)
            continue;
        if (runtime->presence == DECLINED)
            visit(runtime->adapter, "its frames are not shown: ", runtime->refusal, context);
        for (size_t i = 0; runtime->presence == ATTACHED && i < MAX_NOTES && runtime->notes[i]; i++)
            visit(runtime->adapter, "", runtime->notes[i], context);
    }
}

bool adapters_attach_pending(void)
{
    bool waiting = false;
    FOR_EACH_RUNTIME (runtime) {
        attach_if_ready(runtime);
        waiting |= runtime->presence == MAPPED;
    }
    return waiting;
}

static void look_for(struct runtime *runtime, bool at_start)
{
    void *marker;
    size_t copies = exports_count_definitions(runtime->adapter->marker, &marker);
    if (!at_start && marker == runtime->marker && copies == runtime->copies)
        return;
    if (marker != runtime->marker)
        exports_forget(runtime->adapter);
    exports_update(runtime->adapter, copies);
    runtime->copies = copies;
    if (marker == runtime->marker)
        return;
    adapter_watch_heap(runtime->adapter, false);
    runtime->marker = marker;
    runtime->has_inner_hooks = false;
    /* The program may start the runtime before the next malloc, which is when `attach` runs. */
    struct dynamic_table table = exports_table_at(marker);
    if (!at_start && inner_calls_leave_identity(&table))
        hook_inner_calls(runtime, &table);
    set_presence(runtime, marker ? MAPPED : ABSENT);
}

static bool is_found_by_marker(const struct runtime *runtime)
{
    return runtime->adapter->marker && !runtime->is_adopted;
}

static int count_module(struct dl_phdr_info *module, size_t size, void *count)
{
    (void)module, (void)size;
    ++*(size_t *)count;
    return 0;
}

static int look_in_new_module(struct dl_phdr_info *module, size_t size, void *old_modules_left)
{
    (void)size;
    size_t *left = old_modules_left;
    if (*left) {
        --*left;
        return 0;
    }
    struct dynamic_table table =
        dynamic_table_of(module->dlpi_addr, module->dlpi_phdr, module->dlpi_phnum);
    FOR_EACH_RUNTIME (runtime)
        if (is_found_by_marker(runtime) && dynamic_table_find(&table, runtime->adapter->marker))
            look_for(runtime, false);
    return 0;
}

/* Called for the first module only, to run under the loader's lock on its list. New modules are at
 * the list's end. Only they are searched, or a thousand plugins would cost millions of lookups. */
static int look_if_changed(struct dl_phdr_info *first, size_t size, void *context)
{
    (void)size;
    bool at_start = *(bool *)context;
    static struct {
        unsigned long long adds, subs;
        size_t count;
    } seen;
    if (seen.adds == first->dlpi_adds && seen.subs == first->dlpi_subs)
        return 1;
    size_t count = 0, added = first->dlpi_adds - seen.adds;
    dl_iterate_phdr(count_module, &count);
    bool may_have_lost_one = count != seen.count + added;
    seen.adds = first->dlpi_adds;
    seen.subs = first->dlpi_subs;
    seen.count = count;

    FOR_EACH_RUNTIME (runtime)
        if (is_found_by_marker(runtime) && (at_start || (may_have_lost_one && runtime->copies)))
            look_for(runtime, at_start);
    if (!at_start)
        dl_iterate_phdr(look_in_new_module, &(size_t){added < count ? count - added : 0});
    return 1;
}

bool adapters_notice_modules(void)
{
    dl_iterate_phdr(look_if_changed, &(bool){false});
    FOR_EACH_RUNTIME (runtime)
        if (runtime->presence == MAPPED)
            return true;
    return false;
}

void adapters_start(const struct adapter_host *host)
{
    adapter_host = *host;
    dl_iterate_phdr(look_if_changed, &(bool){true});
    exports_unbind_hidden();
    FOR_EACH_RUNTIME (runtime)
        if (runtime->adapter->prepare)
            runtime->adapter->prepare();
    adapters_attach_pending();
}

void adapter_watch_heap(const struct adapter *adapter, bool on)
{
    if (atomic_exchange(&runtime_of(adapter)->watches_heap, on) == on)
        return;
    bool any = false;
    FOR_EACH_RUNTIME (runtime)
        any |= runtime->watches_heap;
    adapter_host.watch_heap(any);
}

int adapters_name_compiled(const struct shake_frame *frame, int level, struct dumped_frame *named)
{
    for (const struct adapter *const *adapter = adapters_attached(); *adapter; adapter++) {
        if (!(*adapter)->name_compiled)
            continue;
        memset(named, 0, sizeof *named);
        int count = (*adapter)->name_compiled(frame, level, named);
        if (count != NOT_COMPILED)
            return count;
    }
    return NOT_COMPILED;
}

void adapters_show_heap_block(const struct call *call, void *old, void *block, size_t bytes)
{
    FOR_EACH_RUNTIME (runtime)
        if (runtime->watches_heap)
            runtime->adapter->saw_heap_block(call, old, block, bytes);
}

bool adapters_catch_signals_at_start(const struct module *module)
{
    FOR_EACH_RUNTIME (runtime)
        if (runtime->adapter->catches_signals_at_start &&
            adapter_symbol(module, runtime->adapter->marker))
            return true;
    return false;
}
