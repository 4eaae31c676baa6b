/* Tells glibc's descriptor of a thread, whose address is its pthread_t, by its contents. */
#pragma once

#include "unwind/space/space.h"

#include <pthread.h>

enum {
    DESCRIPTOR_ALIGNMENT = 32,
};

/* It has no pointer to itself. Its size differs between versions, but not its first members. */
static inline bool thread_descriptor_is_at(struct space *space, uintptr_t start)
{
    struct {
        uintptr_t header[24], next, previous;
        pid_t tid;
        uintptr_t last_robust_mutex, first_robust_mutex;
        size_t from_link_to_lock;
    } head;
    return space->read(space, &head, start, sizeof head) && head.next && head.previous &&
           head.tid > 0 && head.first_robust_mutex &&
           head.from_link_to_lock == -offsetof(pthread_mutex_t, __data.__list.__next);
}
