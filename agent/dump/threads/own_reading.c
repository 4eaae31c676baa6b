/* Takes readings of this process's threads, with the attached adapters. */
#include "own_reading.h"

#include "runtime/adapters/adapters.h"
#include "runtime/adapters/dex/dex_adapter.h"
#include "unwind/base/system_call.h"
#include "unwind/space/task_files.h"

#include <errno.h>
#include <pthread.h>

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
static bool take_managed(struct reading *reading, bool is_own)
{
    reading_add_managed(reading, &dex_adapter);
    bool whole = true;
    for (const struct adapter *const *next = adapters_attached(); *next; next++) {
        const struct adapter *adapter = *next;
        if (!adapter->dump_thread ||
            (adapter->dumps_on_thread &&
             !runs_in(adapter, (struct native_stack){reading->native, reading->walk.depth})))
            continue;
        if (adapter->dumps_on_thread && !is_own)
            whole = false;
        else
            reading_add_managed(reading, adapter);
    }
    reading_add_traits(reading, adapters_attached());
    return whole;
}

bool reading_take_blocked(struct reading *reading, pid_t tid, const struct blocked_call *call)
{
    struct thread_view *view = &reading->thread;
    *view = (struct thread_view){.tid = tid, .is_blocked = true, .call = *call};
    view->thread_pointer = *adapters_attached() ? task_thread_pointer(tid) : 0;
    registers_from_call(&view->registers, call);
    bool walked = reading_take_native(reading);
    return take_managed(reading, false) && walked;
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

    struct thread_view *view = &reading->thread;
    *view = (struct thread_view){.tid = (pid_t)system_call(SYS_gettid),
                                 .thread_pointer = pthread_self()};
    registers_from_context(&view->registers, own->context);
    view->is_blocked = interrupted_call_find(own->context, own->seen, &view->call);
    if (view->is_blocked)
        view->registers.value[REGISTER_PC] = call_shown_pc(&view->call);
    reading_take_native(reading);
    take_managed(reading, true);
    errno = saved_errno;
}

void reading_take_own(struct reading *reading, const ucontext_t *context,
                      const struct blocked_call *seen)
{
    call_on_stack(take_own, &(struct own_reading){reading, context, seen},
                  reading->stack + sizeof reading->stack);
}
