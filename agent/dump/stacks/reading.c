/* One thread's native and managed frames, as they are captured. */
#include "reading.h"

#include "lock_wait.h"
#include "unwind/base/memory.h"

#include <string.h>

struct reading *reading_new(void)
{
    return memory_map(sizeof(struct reading));
}

bool reading_take_native(struct reading *reading)
{
    memset(reading->managed, 0, reading->managed_count * sizeof *reading->managed);
    reading->managed_count = 0;
    reading->walk = capture_thread(&reading->thread.registers, reading->native, READING_MAX_NATIVE);
    return reading->walk.end == SHAKE_END_COMPLETE || reading->walk.end == SHAKE_END_TRUNCATED;
}

static struct dumped_thread thread_of(const struct reading *reading)
{
    const struct thread_view *view = &reading->thread;
    return (struct dumped_thread){view->tid,
                                  view->thread_pointer,
                                  {reading->native, reading->walk.depth},
                                  view->is_blocked ? &view->call : NULL,
                                  &view->registers};
}

void reading_add_managed(struct reading *reading, const struct adapter *adapter)
{
    struct dumped_thread thread = thread_of(reading);
    reading->managed_count +=
        adapter->dump_thread(&thread, reading->managed + reading->managed_count,
                             READING_MAX_MANAGED - reading->managed_count);
}

void reading_add_traits(struct reading *reading, const struct adapter *const *adapters)
{
    struct dumped_thread thread = thread_of(reading);
    lock_wait_describe(&thread, adapters, &reading->traits);
}
