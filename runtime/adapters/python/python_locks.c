/* Finds the Lock or RLock that a thread waits for. The layouts are in Modules/_threadmodule.c and
 * Python/parking_lot.c.
 *
 * The thread sleeps on a semaphore. An older lock owns that semaphore, which does not point back,
 * so the lock is looked for among what the thread's innermost frames hold. A newer one is a
 * PyMutex, and its address lies just before a semaphore on the waiter's stack. */
#include "python_locks.h"

#include "python_runtime.h"
#include "runtime/adapters/runtime_memory.h"

enum {
    LOCK_STATE = 16,  /* the pointer to the semaphore, or the PyMutex */
    RLOCK_OWNER = 24, /* a pthread_t, or 0 */
    PARKED_ADDRESS_BEFORE_SEMAPHORE = 8,
    MAX_BASES = 16,
    /* These cover the calls from the lock's method down to libc, and a frame of 100 variables. */
    SEARCHED_STACK_BYTES = 2048,
    SEARCHED_FRAME_BYTES = 1024,
    PIECE_BYTES = 256,
};

static uintptr_t field(uintptr_t base, size_t offset)
{
    return runtime_field(ACCESS_CHECKED, base, offset);
}

static bool is_instance(uintptr_t object, const char *type_name)
{
    char name[sizeof "_thread.RLock"];
    size_t size = strlen(type_name) + 1;
    uintptr_t type = field(object, PYTHON_OBJECT_TYPE);
    for (unsigned bases = 0; type && bases < MAX_BASES; bases++) {
        if (runtime_read(ACCESS_CHECKED, name, field(type, offsetof(struct python_type, name)),
                         size) &&
            memcmp(name, type_name, size) == 0)
            return true;
        type = field(type, offsetof(struct python_type, base));
    }
    return false;
}

/* A freed object keeps its type, but has a link or null in place of its count. */
static bool describe(uintptr_t object, struct lock_wait *wait)
{
    if (field(object, 0) - 1 >= INT32_MAX && python.layout.minor < 14)
        return false;
    if (is_instance(object, "_thread.RLock"))
        *wait = (struct lock_wait){"a Python RLock", object,
                                   .owner_pointer = field(object, RLOCK_OWNER)};
    else if (is_instance(object, "_thread.lock"))
        *wait = (struct lock_wait){.kind = "a Python Lock", .address = object};
    return wait->kind != NULL;
}

/* `candidate` may be the lock, or one of its methods that is bound to it. */
static bool try_candidate(uintptr_t candidate, uintptr_t semaphore, struct lock_wait *wait)
{
    uintptr_t words[PYTHON_FUNCTION_SELF / sizeof candidate + 1];
    if (candidate < MIN_PAGE_BYTES || candidate % sizeof candidate ||
        !runtime_read(ACCESS_CHECKED, words, candidate, sizeof words))
        return false;
    if (words[PYTHON_OBJECT_TYPE / sizeof candidate] != python.function_type)
        return words[LOCK_STATE / sizeof candidate] == semaphore && describe(candidate, wait);
    uintptr_t self = words[PYTHON_FUNCTION_SELF / sizeof candidate];
    return field(self, LOCK_STATE) == semaphore && describe(self, wait);
}

static bool search(uintptr_t start, size_t size, uintptr_t semaphore, struct lock_wait *wait)
{
    uintptr_t piece[PIECE_BYTES / sizeof start];
    for (uintptr_t at = start - start % PIECE_BYTES;
         at < start + size && runtime_read(ACCESS_CHECKED, piece, at, sizeof piece);
         at += sizeof piece)
        for (size_t i = 0; i < sizeof piece / sizeof *piece; i++)
            if (try_candidate(piece[i], semaphore, wait))
                return true;
    return false;
}

void python_find_lock(const struct blocked_call *call, uintptr_t frame, struct lock_wait *wait)
{
    struct futex_call futex = futex_call_of(call);
    if (!futex.word || futex.command != FUTEX_WAIT_BITSET)
        return;
    bool is_parked = python.layout.minor >= 13 && futex.word - call->sp < SEARCHED_STACK_BYTES;
    if (is_parked)
        describe(field(futex.word - PARKED_ADDRESS_BEFORE_SEMAPHORE, 0) - LOCK_STATE, wait);
    else if (!search(frame, SEARCHED_FRAME_BYTES, futex.word, wait))
        search(call->sp, SEARCHED_STACK_BYTES, futex.word, wait);
    wait->has_time_limit = futex.has_time_limit;
}
