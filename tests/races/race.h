/* One thread writes numbered items while others read each as soon as it is there. They learn that
 * from a relaxed counter, so only the structure under test can order their accesses. */
#pragma once

#include "unit.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

enum {
    RACE_READERS = 2
};

struct race {
    uint32_t items;
    bool (*read)(uint32_t item); /* returns whether it was as written */
    _Atomic uint32_t written, faults;
};

static inline void *race_read_all(void *argument)
{
    struct race *race = argument;
    for (uint32_t item = 0; item < race->items; item++) {
        while (atomic_load_explicit(&race->written, memory_order_relaxed) <= item)
            sched_yield();
        atomic_fetch_add_explicit(&race->faults, !race->read(item), memory_order_relaxed);
    }
    return NULL;
}

/* ThreadSanitizer ends the program at the first access that nothing orders. */
static inline void race_run(uint32_t items, void (*write)(uint32_t), bool (*read)(uint32_t))
{
    struct race race = {.items = items, .read = read};
    pthread_t readers[RACE_READERS];
    for (int i = 0; i < RACE_READERS; i++)
        assert_int_equal(pthread_create(&readers[i], NULL, race_read_all, &race), 0);
    for (uint32_t item = 0; item < items; item++) {
        write(item);
        atomic_store_explicit(&race.written, item + 1, memory_order_relaxed);
    }
    for (int i = 0; i < RACE_READERS; i++)
        pthread_join(readers[i], NULL);
    assert_int_equal(race.faults, 0);
}
