/* Finds the monitor that a thread waits to enter, and its owner. JVMTI tells that only to an agent
 * that came with the VM's start, so it is read as HotSpot's own debugger reads it. */
#pragma once

#include "runtime/adapters/thread_traits.h"

/* Looks up the fields. It must precede the two below, which are async-signal-safe. */
void jvm_monitors_prepare(void);

/* A thread is the VM's JavaThread, and a monitor its ObjectMonitor. Returns 0 for none. */
uintptr_t jvm_awaited_monitor(uintptr_t thread);

bool jvm_owns_monitor(uintptr_t thread, uintptr_t monitor);
