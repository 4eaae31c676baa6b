/* Makes V8 collect, and lets what follows from that happen where Node would have it happen. All of
 * it is for the calling thread's isolate. */
#pragma once

#include "node_runtime.h"
#include "runtime/adapters/thunks.h"

/* Returns false if libuv is missing. */
bool node_collect_prepare(void);

/* That of struct adapter. */
unsigned node_plan(struct chance chance);

/* Reports a call at which V8 may collect, and collects if the agent wants that. */
void node_offer(const struct call *call);

/* The same at the start of an add-on's function. What JavaScript has dropped since the last call
 * may be old, and a minor collection would not free it. */
void node_offer_at_entry(const struct call *call);

/* The same for a call that queues work for another thread. The collection waits until JavaScript
 * has returned to the event loop, and the work waits for it and its finalizers. */
void node_offer_later(const struct call *call);

/* These two return what to give Node in place of an add-on's function. */
void *node_wrap_work(void *function);
void *node_wrap_finalizer(void *function);
