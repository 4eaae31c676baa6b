/* Records or dumps the stack at a fatal signal, and then lets the process die of it. The fault of a
 * trap (guarded_pages.h) is only recorded, and the program goes on. */
#include "crash.h"

#include "agent/dump/signals/dispositions.h"
#include "agent/dump/signals/own_process.h"
#include "agent/dump/signals/signal_stack.h"
#include "agent/dump/threads/own_reading.h"
#include "agent/dump/threads/self_read.h"
#include "agent/sites/incident.h"
#include "daemon.h"
#include "runtime/adapters/guarded_pages.h"

#include <stdatomic.h>

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};

/* How long a second thread that crashes waits for the first to end the process. */
#define RIVAL_LIMIT (20 * SECOND)

static bool dumps, records;
static _Atomic uint32_t first_to_crash;

struct crash {
    const siginfo_t *info;
    struct reading *reading;
};

/* Ruby, R and Python's faulthandler catch a fault, report it, and then raise it again or abort. The
 * crash is that fault, and its stack starts there. */
static void record_reading(void *argument)
{
    const struct crash *crash = argument;
    const struct reading *reading = crash->reading;
    int signal = crash->info->si_signo;
    bool raised_again = crash->info->si_code <= 0 && signal != SIGABRT;
    size_t first = 0;
    for (size_t i = 2; i < reading->walk.depth; i++) {
        /* A signal's trampoline and the frame that it interrupted are both exact. */
        if (!(reading->native[i - 1].flags & reading->native[i].flags & SHAKE_FRAME_EXACT_PC))
            continue;
        int fault = trampoline_fault(reading->native[i - 1].sp);
        if (fault)
            signal = fault;
        if (fault || (raised_again && !first))
            first = i;
    }
    struct native_stack stack = {reading->native + first, reading->walk.depth - first};
    incident_record_crash(signal, stack, reading->managed, reading->managed_count);
}

static void record_touch(void *argument)
{
    const struct reading *reading = ((const struct crash *)argument)->reading;
    incident_record_touch((struct native_stack){reading->native, reading->walk.depth},
                          reading->managed, reading->managed_count);
}

static void record(const siginfo_t *info, const ucontext_t *context, void (*store)(void *crash))
{
    struct crash crash = {info, reading_new()};
    if (!crash.reading)
        return;
    reading_take_own(crash.reading, context, NULL);
    call_on_stack(store, &crash, crash.reading->stack + sizeof crash.reading->stack);
}

static void report(const siginfo_t *info, const ucontext_t *context)
{
    /* The same thread can come twice: process 1 survives a signal that it raises. */
    uint32_t tid = (uint32_t)system_call(SYS_gettid), first = 0;
    if (!atomic_compare_exchange_strong(&first_to_crash, &first, tid)) {
        if (first != tid)
            self_read_park(context, &first_to_crash, first, clock_now() + RIVAL_LIMIT);
        return;
    }
    if (records)
        record(info, context, record_reading);
    if (dumps) {
        struct dump_request request = {
            .tid = (pid_t)tid,
            .fatal_signal = info->si_signo,
            .is_fault = info->si_code > 0 && info->si_code != SI_KERNEL,
            .fault_address = info->si_addr,
        };
        daemon_request(&request, context);
    }
}

static bool survive_touch(const siginfo_t *info, const ucontext_t *context)
{
    if (info->si_code != SEGV_ACCERR || !guarded_pages_hold(info->si_addr) ||
        !guarded_page_reopen(info->si_addr))
        return false;
    signal_mask_swap(ALL_SIGNALS); /* until the handler returns */
    if (incident_claim_touch())
        record(info, context, record_touch);
    return true;
}

bool crash_arm_trap(void)
{
    return dispositions_filter_faults(survive_touch);
}

static void on_fatal_signal(int signal, siginfo_t *info, void *context)
{
    if (signal == SIGSEGV && survive_touch(info, context))
        return;
    if (own_process_is_caller())
        report(info, context);
    dispositions_take_default(info, context);
}

void crash_start(bool with_dump)
{
    dumps = with_dump;
    records = incident_is_wanted();
    if (!dumps && !records)
        return;
    signal_stack_start();
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++)
        dispositions_borrow(fatal_signals[i], on_fatal_signal, false);
}

void crash_stop(void)
{
    signal_stack_stop();
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++)
        dispositions_give_back(fatal_signals[i]);
}
