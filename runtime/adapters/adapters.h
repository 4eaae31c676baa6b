/* The adapters as the agent sees them: which runtimes are in this process. */
#pragma once

#include "adapter.h"

enum {
#define ADAPTER(name) NUMBER_OF_##name,
#include "adapter_table.h"
#undef ADAPTER
    ADAPTER_COUNT
};

/* Fills adapter_host, then attaches to the runtimes that are loaded. For the constructor. */
void adapters_start(const struct adapter_host *host);

/* Looks for runtimes among newly mapped modules, before they are relocated. The caller holds the
 * loader's lock. Returns whether one now waits for adapters_attach_pending. */
bool adapters_notice_modules(void);

/* Attaches to the noticed runtimes that have been relocated. Returns whether any still waits. */
bool adapters_attach_pending(void);

/* The adapters that have accepted a runtime, followed by null. Async-signal-safe. */
static inline const struct adapter *const *adapters_attached(void)
{
    extern __attribute__((visibility("hidden")))
    const struct adapter *const *_Atomic adapters_attached_list;
    return adapters_attached_list;
}

/* Its place in adapter_table.h. */
unsigned adapters_number(const struct adapter *adapter);

/* `lead` and `text` together make a clause. */
typedef void adapter_caveat_visitor(const struct adapter *adapter, const char *lead,
                                    const char *text, void *context);

/* Visits each refusal and note that bears on a dump. Async-signal-safe. */
void adapters_list_caveats(adapter_caveat_visitor *visit, void *context);

/* Asks the attached adapters' `name_compiled`. Async-signal-safe. */
int adapters_name_compiled(const struct shake_frame *frame, int level, struct dumped_frame *named);

/* Calls `saw_heap_block` of the adapters that watch the heap. */
void adapters_show_heap_block(const struct call *call, void *old, void *block, size_t bytes);

/* Whether a frame with this return address is adapter_unobserved's. */
bool adapters_is_unobserved(uintptr_t pc);

/* Tells without a walk that `call` lies a few frames beneath adapter_unobserved, as the malloc does
 * that serves a runtime's own allocation. False proves nothing. */
bool adapters_is_just_beneath_unobserved(const struct call *call);

/* Whether `module` is a runtime with `catches_signals_at_start`, accepted or not. */
bool adapters_catch_signals_at_start(const struct module *module);
