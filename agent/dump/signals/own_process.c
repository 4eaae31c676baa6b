/* Tells a process that has its own memory from the child of vfork. */
#include "own_process.h"

#include "unwind/base/memory.h"
#include "unwind/base/system_call.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

static struct wiped {
    _Atomic long pid; /* 0 after a fork that ran no handlers */
    _Alignas(max_align_t) char state[];
} * wiped;

static size_t state_size;
static _Atomic bool ended;

/* Emulators accept MADV_WIPEONFORK and ignore it. */
static void claim_after_fork(void)
{
    memset(wiped->state, 0, state_size);
    if (!ended)
        wiped->pid = system_call(SYS_getpid);
}

void *own_process_start(size_t size)
{
    wiped = memory_map(sizeof *wiped + size);
    if (!wiped)
        return NULL;
    state_size = size;
    system_call(SYS_madvise, wiped, sizeof *wiped + size, MADV_WIPEONFORK);
    wiped->pid = system_call(SYS_getpid);
    pthread_atfork(NULL, NULL, claim_after_fork);
    return wiped->state;
}

bool own_process_is_caller(void)
{
    if (!wiped || ended)
        return false;
    long pid = system_call(SYS_getpid), owner = 0;
    return atomic_compare_exchange_strong(&wiped->pid, &owner, pid) || owner == pid;
}

void own_process_end(void)
{
    ended = true;
}
