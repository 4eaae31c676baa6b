/* One thread's native and managed frames, as they are captured. */
#include "reading.h"

#include "runtime/adapters/adapters.h"
#include "runtime/adapters/dex/dex_adapter.h"
#include "system_call.h"
#include "task.h"
#include "unwind/base/memory.h"

#include <errno.h>
#include <string.h>

struct reading *reading_new(void)
{
    return memory_map(sizeof(struct reading));
}

void reading_begin_dump(void)
{
    for (const struct adapter *const *adapter = adapters_attached(); *adapter; adapter++)
        if ((*adapter)->dump_begin)
            (*adapter)->dump_begin();
}

void reading_end_dump(void)
{
    for (const struct adapter *const *adapter = adapters_attached(); *adapter; adapter++)
        if ((*adapter)->dump_end)
            (*adapter)->dump_end();
}

static bool runs_in(const struct adapter *adapter, struct native_stack stack)
{
    if (adapter->runs_on_any_thread)
        return adapter->runs_on_any_thread();
    const struct module *last = NULL;
    for (size_t i = 0; i < stack.depth; i++) {
        const struct module *module = module_of_frame(&stack.frames[i]);
        if (module && module != last && adapter_symbol(module, adapter->marker))
            return true;
        last = module;
    }
    return false;
}

/* Returns false if an adapter needs to run on the thread itself. */
static bool take_managed(struct reading *reading, pid_t tid, bool is_own)
{
    memset(reading->managed, 0, reading->managed_count * sizeof *reading->managed);
    struct dumped_thread thread = {.tid = tid, .stack = {reading->native, reading->walk.depth}};
    reading->managed_count =
        dex_adapter.dump_thread(&thread, reading->managed, READING_MAX_MANAGED);

    bool whole = true;
    for (const struct adapter *const *next = adapters_attached(); *next; next++) {
        const struct adapter *adapter = *next;
        if (!adapter->dump_thread || (adapter->dumps_on_thread && !runs_in(adapter, thread.stack)))
            continue;
        if (adapter->dumps_on_thread && !is_own) {
            whole = false;
            continue;
        }
        if (!thread.thread_pointer)
            thread.thread_pointer =
                is_own ? (uintptr_t)__builtin_thread_pointer() : task_thread_pointer(tid);
        reading->managed_count +=
            adapter->dump_thread(&thread, reading->managed + reading->managed_count,
                                 READING_MAX_MANAGED - reading->managed_count);
    }
    return whole;
}

bool reading_take_blocked(struct reading *reading, pid_t tid, const struct blocked_call *call)
{
    struct registers registers;
    registers_from_call(&registers, call);
    reading->is_blocked = true;
    reading->call = *call;
    reading->walk = capture_thread(&registers, reading->native, READING_MAX_NATIVE);

    /* Wherever else a walk ends, the other registers may take it further. */
    bool walked =
        reading->walk.end == SHAKE_END_COMPLETE || reading->walk.end == SHAKE_END_TRUNCATED;
    return take_managed(reading, tid, false) && walked;
}

struct own_reading {
    struct reading *reading;
    const ucontext_t *context;
    const struct blocked_call *seen;
};

static void take_own(void *argument)
{
    const struct own_reading *own = argument;
    struct reading *reading = own->reading;
    int saved_errno = errno;

    struct registers registers;
    registers_from_context(&registers, own->context);
    reading->is_blocked = interrupted_call_find(own->context, own->seen, &reading->call);
    if (reading->is_blocked)
        registers.value[REGISTER_PC] = reading->call.pc;
    reading->walk = capture_thread(&registers, reading->native, READING_MAX_NATIVE);
    take_managed(reading, (pid_t)system_call(SYS_gettid), true);
    errno = saved_errno;
}

void reading_take_own(struct reading *reading, const ucontext_t *context,
                      const struct blocked_call *seen)
{
    call_on_stack(take_own, &(struct own_reading){reading, context, seen},
                  reading->stack + sizeof reading->stack);
}
