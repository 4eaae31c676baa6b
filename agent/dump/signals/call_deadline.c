/* Ends a wait whose timeout the kernel starts over after each signal. */
#include "call_deadline.h"

#include "unwind/base/memory.h"
#include "unwind/base/thread_blocks.h"
#include "waiting.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>

/* Anything longer counts as no timeout, which keeps the arithmetic in range. */
#define LONGEST_SECONDS INT32_MAX

static THREAD_LOCAL struct {
    struct blocked_call call;
    long sleeps;
    nanoseconds deadline;
} last;

static nanoseconds timespec_at(uintptr_t address)
{
    struct timespec time;
    if (!address || !memory_copy(&time, address, sizeof time) || time.tv_sec > LONGEST_SECONDS)
        return -1;
    return time.tv_sec * SECOND + time.tv_nsec;
}

/* Negative if the call has none that starts over. */
static nanoseconds timeout_of(const struct blocked_call *call, long *result)
{
    *result = call->number == SYS_rt_sigtimedwait || call->number == SYS_semtimedop ? -EAGAIN : 0;
    switch (call->number) {
    case CALL_EPOLL_WAIT:
    case SYS_epoll_pwait:
        return (int)call->arguments[3] * MILLISECOND;
    case SYS_epoll_pwait2:
    case SYS_semtimedop:
        return timespec_at(call->arguments[3]);
    case SYS_rt_sigtimedwait:
        return timespec_at(call->arguments[2]);
    default:
        return -1;
    }
}

bool call_deadline_has_passed(const struct blocked_call *call, long *result)
{
    nanoseconds timeout = timeout_of(call, result);
    struct rusage usage = {0};
    if (timeout < 0 || system_call(SYS_getrusage, RUSAGE_THREAD, &usage) != 0)
        return false;

    /* A loop's next call looks the same, but the thread has then gone to sleep a second time. */
    bool is_same = memcmp(call, &last.call, sizeof *call) == 0 && usage.ru_nvcsw <= last.sleeps + 1;
    nanoseconds now = clock_now();
    if (is_same && now >= last.deadline) {
        last.call.pc = 0;
        return true;
    }
    last.call = *call;
    last.sleeps = usage.ru_nvcsw;
    if (!is_same)
        last.deadline = now + timeout;
    return false;
}
