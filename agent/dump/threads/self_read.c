/* Makes a thread read its own stack, in a signal handler. */
#include "self_read.h"

#include "agent/dump/signals/dispositions.h"
#include "unwind/base/memory.h"

#include <stdatomic.h>
#include <unistd.h>

enum {
    /* The red zone and the handler's own frames, before it changes stacks. */
    HANDLER_BYTES = 1024,
};

/* A slot's state is one of these, or else the id of the thread that is asked. */
enum {
    SLOT_FREE = 0,
    SLOT_READING = -1,
    SLOT_ANSWERED = -2,
};

static struct slot {
    _Atomic pid_t state;
    struct blocked_call seen; /* its pc is 0 if the thread was running */
    struct reading *reading;
} slots[SELF_READ_SLOTS];

static bool libc_keeps_signal;
static long slots_pid;
static size_t signal_frame_bytes;
static _Atomic uintptr_t libc_handler;
static _Atomic uint32_t answers, parked, news_for_parked;

/* Returns whether this thread was asked, and then where the daemon had seen it. */
static bool answer(const ucontext_t *context, struct blocked_call *seen)
{
    pid_t tid = (pid_t)system_call(SYS_gettid);
    for (struct slot *slot = slots; slot < slots + SELF_READ_SLOTS; slot++) {
        pid_t asked = tid;
        if (slot->state != tid ||
            !atomic_compare_exchange_strong(&slot->state, &asked, SLOT_READING))
            continue;
        *seen = slot->seen;
        reading_take_own(slot->reading, context, seen);
        slot->state = SLOT_ANSWERED;
        answers++;
        futex_wake(&answers);
        return true;
    }
    return false;
}

static void on_self_read_signal(int signal, siginfo_t *info, void *kernel_context)
{
    if (info->si_code != SI_QUEUE) {
        if (libc_handler)
            ((signal_handler *)libc_handler)(signal, info, kernel_context);
        return;
    }
    ucontext_t *context = interrupted_context(kernel_context);
    struct blocked_call seen;
    interrupted_call_resume(context, answer(context, &seen) ? &seen : NULL);
}

/* libc installs its handler with the first thread, which may come between two dumps. It ignores a
 * signal that it did not send. */
static void install_handler(void)
{
    struct kernel_action ours = dispositions_action_for(on_self_read_signal), old = {0};
    uintptr_t handler = kernel_action_get(SELF_READ_SIGNAL).handler;
    while (handler != ours.handler) {
        if (handler != (uintptr_t)SIG_DFL && handler != (uintptr_t)SIG_IGN)
            libc_handler = handler;
        system_call(SYS_rt_sigaction, SELF_READ_SIGNAL, &ours, &old, sizeof ours.mask);
        handler = old.handler == handler ? ours.handler : old.handler;
    }
}

void self_read_begin_dump(void)
{
    /* After a fork, the threads that were answering are gone. */
    long pid = system_call(SYS_getpid);
    for (struct slot *slot = slots; slot < slots + SELF_READ_SLOTS; slot++)
        if (pid != slots_pid || slot->state == SLOT_ANSWERED)
            slot->state = SLOT_FREE;
    slots_pid = pid;
    if (libc_keeps_signal)
        install_handler();
}

bool self_read_is_possible(void)
{
    return libc_keeps_signal;
}

bool self_read_has_room(pid_t tid, uintptr_t sp)
{
    if (tid == slots_pid)
        return true; /* the main stack grows */
    for (uintptr_t at = sp - signal_frame_bytes - HANDLER_BYTES; at < sp; at += MIN_PAGE_BYTES)
        if (!memory_is_readable(at))
            return false;
    return true;
}

bool self_read_slot_is_free(size_t slot)
{
    return slots[slot].state == SLOT_FREE;
}

bool self_read_ask(size_t index, pid_t tid, const struct blocked_call *call, bool is_pending)
{
    struct slot *slot = &slots[index];
    if (!slot->reading && !(slot->reading = reading_new()))
        return false;
    slot->seen = call ? *call : (struct blocked_call){0};
    slot->state = tid;
    self_read_wake_parked();

    siginfo_t info = {.si_signo = SELF_READ_SIGNAL, .si_code = SI_QUEUE};
    return is_pending ||
           system_call(SYS_rt_tgsigqueueinfo, slots_pid, tid, SELF_READ_SIGNAL, &info) == 0 ||
           !self_read_withdraw(index);
}

const struct reading *self_read_take_answer(size_t slot)
{
    if (slots[slot].state != SLOT_ANSWERED)
        return NULL;
    slots[slot].state = SLOT_FREE;
    return slots[slot].reading;
}

bool self_read_withdraw(size_t slot)
{
    pid_t tid = slots[slot].state;
    return tid > 0 && atomic_compare_exchange_strong(&slots[slot].state, &tid, SLOT_FREE);
}

uint32_t self_read_answer_count(void)
{
    return answers;
}

void self_read_await_answer(uint32_t count, nanoseconds limit)
{
    futex_wait(&answers, count, limit);
}

void self_read_park(const ucontext_t *context, _Atomic uint32_t *word, uint32_t value,
                    nanoseconds deadline)
{
    struct blocked_call seen;
    parked++;
    for (uint32_t news = news_for_parked; *word == value && clock_now() < deadline;
         news = news_for_parked) {
        answer(context, &seen);
        futex_wait(&news_for_parked, news, SECOND);
    }
    parked--;
}

void self_read_wake_parked(void)
{
    news_for_parked++;
    if (parked)
        futex_wake(&news_for_parked);
}

void self_read_prepare(void)
{
    libc_keeps_signal = SELF_READ_SIGNAL < SIGRTMIN;
    signal_frame_bytes = (size_t)sysconf(_SC_MINSIGSTKSZ);
}
