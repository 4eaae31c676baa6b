/* Finds the first argument of a failed system call in the note that was taken on the way to it.
 *
 * The code cannot show it: from glibc 2.41, it passes through in x0 and is kept nowhere else. So
 * the agent stands in front of each function whose call can fail with EINTR despite SA_RESTART. */
#include "lost_register.h"

#include "agent/dump/signals/call_note.h"
#include "runtime/adapters/interpose.h"
#include "unwind/base/blocked_call.h"
#include "unwind/base/memory.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <linux/futex.h>

enum {
    /* These hold the frames of libc, and of a library in front of it. */
    MOST_FRAMES_TO_CALLER = 8,
    MOST_BYTES_TO_CALLER = 512,
};

typedef long libc_function(long, long, long, long, long, long);

/* The function's first argument is that of the call. `second` is the call's, as an expression of
 * the function's `b`. All take their arguments in registers, so one type serves. It ends in a tail
 * call, so no stack has a frame of the agent. */
#define NOTE_WITH(name, call, second)                                                              \
    __attribute__((visibility("default"))) libc_function noting_##name __asm__(#name);             \
    INTERPOSER_ENTRY(NULL, name);                                                                  \
    long noting_##name(long a, long b, long c, long d, long e, long f)                             \
    {                                                                                              \
        call_note_take(__builtin_return_address(0), SYS_##call, a, second, c);                     \
        return ((libc_function *)interposer_real(&interposer_##name))(a, b, c, d, e, f);           \
    }

#define NOTE(name, call) NOTE_WITH(name, call, b)

NOTE(poll, ppoll)
NOTE(ppoll, ppoll)
NOTE(__poll_chk, ppoll)
NOTE(__ppoll_chk, ppoll)
NOTE(select, pselect6)
NOTE(pselect, pselect6)
NOTE(epoll_wait, epoll_pwait)
NOTE(epoll_pwait, epoll_pwait)
NOTE(epoll_pwait2, epoll_pwait2)
NOTE(clock_nanosleep, clock_nanosleep)
NOTE(msgrcv, msgrcv)
NOTE(msgsnd, msgsnd)
NOTE(semop, semtimedop)
NOTE(semtimedop, semtimedop)
NOTE_WITH(sigsuspend, rt_sigsuspend, sizeof(uint64_t))

/* A semaphore starts with its futex word. libc's other timed waits try again by themselves. */
NOTE_WITH(sem_timedwait, futex, FUTEX_WAIT_BITSET)
NOTE_WITH(sem_clockwait, futex, FUTEX_WAIT_BITSET)

/* These fail only on a socket with a timeout. */
NOTE(accept, accept)
NOTE(accept4, accept4)
NOTE(connect, connect)
NOTE(read, read)
NOTE(__read_chk, read)
NOTE(readv, readv)
NOTE(recv, recvfrom)
NOTE(__recv_chk, recvfrom)
NOTE(recvfrom, recvfrom)
NOTE(__recvfrom_chk, recvfrom)
NOTE(recvmsg, recvmsg)
NOTE(recvmmsg, recvmmsg)
NOTE(write, write)
NOTE(writev, writev)
NOTE(send, sendto)
NOTE(sendto, sendto)
NOTE(sendmsg, sendmsg)
NOTE(sendmmsg, sendmmsg)
NOTE(sendfile, sendfile)
NOTE(sendfile64, sendfile)
NOTE(splice, splice)

static bool is_noted_return(uintptr_t address)
{
    return code_address_of(address) == (uintptr_t)call_note.return_address;
}

static bool records_lead_to_note(const mcontext_t *saved)
{
    uintptr_t record[] = {saved->regs[REGISTER_FP], saved->regs[REGISTER_LINK]};
    for (int frames = 0; !is_noted_return(record[1]); frames++)
        if (frames == MOST_FRAMES_TO_CALLER ||
            !memory_copy_probed(record, record[0], sizeof record))
            return false;
    return true;
}

static bool is_in_libc(const void *address)
{
    struct dl_find_object libc, found;
    return _dl_find_object((void *)gnu_get_libc_version(), &libc) == 0 &&
           _dl_find_object((void *)address, &found) == 0 &&
           found.dlfo_link_map == libc.dlfo_link_map;
}

/* gcc's sanitizers stand between the agent and libc, and make no frame records. A word on the stack
 * is weaker evidence, since it may be left over. */
static bool sanitizer_leads_to_note(const mcontext_t *saved)
{
    if (is_in_libc(interposer_real(&interposer_poll)) || !is_in_libc((const void *)saved->pc))
        return false;
    uintptr_t word;
    for (size_t offset = 0; offset < MOST_BYTES_TO_CALLER; offset += sizeof word)
        if (memory_copy_probed(&word, saved->sp + offset, sizeof word) && is_noted_return(word))
            return true;
    return false;
}

/* A note counts only while the function that has left it is running. */
bool first_argument_find(const mcontext_t *saved, uintptr_t *argument)
{
    /* The upper half of an int is undefined. */
    int number = (int)saved->regs[REGISTER_OF_CALL_NUMBER];
    int compared_bits = number == SYS_futex ? FUTEX_CMD_MASK : ~0;
    if (call_note.number != number ||
        ((int)call_note.arguments[1] ^ (int)saved->regs[1]) & compared_bits ||
        !(records_lead_to_note(saved) || sanitizer_leads_to_note(saved)))
        return false;
    *argument = (uintptr_t)call_note.arguments[0];
    return true;
}
