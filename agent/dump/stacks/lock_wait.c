/* Finds the lock that a thread waits for, and who owns it.
 *
 * A pthread mutex starts with its futex word, and glibc notes the owner's id in it. A stripped libc
 * does not name all the functions that wait for one, so a mutex is told by its contents. */
#include "lock_wait.h"

#include "unwind/space/space.h"

#include <pthread.h>

/* glibc's encoding of a mutex. */
enum {
    LOCK_CONTENDED = 2,
    KIND_ROBUST = 16,
    KIND_INHERITS_PRIORITY = 32,
    KIND_ALL_BITS = 0x3f3, /* the type, those two, priority protection, sharing and elision */
    MAX_TID = 1 << 22,
};

const char lock_wait_pthread_kind[] = "a pthread mutex";

/* Returns 0 unless `address` holds a locked mutex. */
static pid_t owner_of(uintptr_t address)
{
    pthread_mutex_t mutex;
    if (address % _Alignof(pthread_mutex_t) || !space_copy(&mutex, address, sizeof mutex))
        return 0;
    const struct __pthread_mutex_s *data = &mutex.__data;
    bool tid_in_lock = data->__kind & (KIND_ROBUST | KIND_INHERITS_PRIORITY);
    bool locked = tid_in_lock ? (data->__lock & FUTEX_TID_MASK) == data->__owner
                              : data->__lock == LOCK_CONTENDED;
    bool plausible = !(data->__kind & ~KIND_ALL_BITS) && data->__nusers > 0 &&
                     data->__nusers < MAX_TID && data->__owner > 0 && data->__owner < MAX_TID;
    return locked && plausible ? data->__owner : 0;
}

static bool is_lock_wait(struct futex_call futex)
{
    if (futex.command == FUTEX_WAIT || futex.command == FUTEX_WAIT_BITSET)
        return futex.value == LOCK_CONTENDED || futex.value & FUTEX_WAITERS;
    return futex.command == FUTEX_LOCK_PI || futex.command == FUTEX_LOCK_PI2;
}

void lock_wait_describe(const struct dumped_thread *thread, const struct adapter *const *adapters,
                        struct thread_traits *traits)
{
    *traits = (struct thread_traits){0};
    for (; *adapters; adapters++)
        if ((*adapters)->describe_thread)
            (*adapters)->describe_thread(thread, traits);
    struct futex_call futex = futex_call_of(thread->call);
    pid_t owner = is_lock_wait(futex) ? owner_of(futex.word) : 0;
    if (owner)
        traits->wait = (struct lock_wait){lock_wait_pthread_kind, futex.word, futex.has_time_limit,
                                          .owner = owner};
}
