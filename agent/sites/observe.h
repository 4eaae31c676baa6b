/* The path that every observed allocation takes. A warm one costs a stack summary, one probe and a
 * count in the thread's own cache line. It makes no system call and takes no lock. */
#pragma once

#include "agent/shared/site_table.h"
#include "runtime/adapters/adapter.h"

/* For malloc and its kin. Returns whether the allocation must fail. Keeps errno. */
bool observe_heap(const struct call *call, size_t bytes);

/* Observes an allocation that an adapter reports. It is adapter_host's `allocation`. */
struct injection observe_managed(const struct adapter *adapter, const struct call *call,
                                 size_t bytes);

/* Under `sites`, does what those two do, and returns the site or 0. */
table_ref observe_count(const struct adapter *adapter, const struct call *call, size_t bytes);

/* The site of `call`, or null. No hit is counted. One that is out of scope has only its innermost
 * managed frames, unless it `is_whole`. `adapter` is null for a call of malloc. */
struct table_site *observe_site(const struct adapter *adapter, const struct call *call,
                                bool is_whole);

/* Whether the stack at `call` has a frame in an extension, or may have. */
bool observe_is_in_extension(const struct call *call);

void observe_in_forked_child(void);

/* Passes over the calling thread's allocations from now on, without a system call. */
void observe_stop_in_thread(void);
