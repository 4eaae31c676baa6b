/* The thread that serves requests for a dump. It exists only while there are some: a standing
 * thread would make unshare fail, keep the process alive, be lost at fork and slow malloc down.
 * All but daemon_prepare is async-signal-safe, and does nothing in the child of vfork. */
#pragma once

#include "agent/dump/threads/survey.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* `serve` runs on the daemon thread, whose descriptor table is a copy with only standard output
 * and standard error in it. For the constructor. */
bool daemon_prepare(void (*serve)(const struct dump_request *request));

/* Queues the request. If `context` is not null, the caller is the handler that got it, and waits
 * until the dump is out. */
void daemon_request(const struct dump_request *request, const ucontext_t *context);

/* Waits for the thread to end, and keeps it from starting until as many calls of daemon_resume. */
void daemon_pause(void);
void daemon_resume(void);
