/* Shows `stackshake dump` whether its signal would reach the agent. */
#include "listening_mark.h"

#include "agent/shared/dump_protocol.h"
#include "call_note.h"
#include "runtime/adapters/interpose.h"
#include "unwind/base/memory.h"
#include "unwind/base/system_call.h"

#include <stdatomic.h>
#include <sys/mman.h>

static void *_Atomic mark;
static _Atomic bool awaited;

static void *map_mark(void)
{
    long page = system_call(SYS_mmap, 0, LISTENING_MARK_PAGES * page_bytes(), PROT_NONE,
                            MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    return page < 0 ? NULL : (void *)page;
}

void listening_mark_set(bool listening)
{
    listening = listening && !awaited;
    if (listening == (mark != NULL))
        return;
    void *old = atomic_exchange(&mark, listening ? map_mark() : NULL);
    if (old)
        memory_unmap(old, LISTENING_MARK_PAGES * page_bytes());
}

/* While a thread waits for a signal, the kernel shows it as not blocked. */
static void note_wait(const sigset_t *signals)
{
    if (mark && sigismember(signals, REQUEST_SIGNAL) == 1) {
        awaited = true;
        listening_mark_set(false);
    }
}

INTERPOSE_LIBC(int, sigwait, (const sigset_t *signals, int *signal))
{
    note_wait(signals);
    return REAL(sigwait)(signals, signal);
}

INTERPOSE_LIBC(int, sigwaitinfo, (const sigset_t *signals, siginfo_t *info))
{
    note_wait(signals);
    call_note_take(__builtin_return_address(0), SYS_rt_sigtimedwait, (long)signals, (long)info, 0);
    return REAL(sigwaitinfo)(signals, info);
}

INTERPOSE_LIBC(int, sigtimedwait,
               (const sigset_t *signals, siginfo_t *info, const struct timespec *limit))
{
    note_wait(signals);
    call_note_take(__builtin_return_address(0), SYS_rt_sigtimedwait, (long)signals, (long)info,
                   (long)limit);
    return REAL(sigtimedwait)(signals, info, limit);
}
