/* Reads HotSpot's monitors, through the tables that it exports for debuggers. */
#include "jvm_monitors.h"

#include "jvm_structures.h"
#include "runtime/adapters/runtime_memory.h"

enum {
    /* The owner of a monitor that a waiter has made for an object that was locked without one. */
    ANONYMOUS_OWNER = 1,
    MAX_LOCK_STACK_BYTES = 256,
};

/* Each is -1 in a release that lacks it. */
static struct {
    int64_t awaited, owner_id, stack_top, stack_size, lock_stack;
    int64_t lock_stack_top, lock_stack_items;
    int64_t owner, stack_locker, object;
} offsets;

static int64_t thread_field(const char *name)
{
    int64_t offset = jvm_field_offset("JavaThread", name);
    return offset >= 0 ? offset : jvm_field_offset("Thread", name);
}

void jvm_monitors_prepare(void)
{
    offsets.awaited = thread_field("_current_pending_monitor");
    offsets.owner_id = thread_field("_monitor_owner_id");
    offsets.stack_top = thread_field("_stack_base");
    offsets.stack_size = thread_field("_stack_size");
    offsets.lock_stack = thread_field("_lock_stack");
    offsets.lock_stack_top = jvm_field_offset("LockStack", "_top");
    offsets.lock_stack_items = jvm_field_offset("LockStack", "_base[0]");
    offsets.owner = jvm_field_offset("ObjectMonitor", "_owner");
    offsets.stack_locker = jvm_field_offset("ObjectMonitor", "_stack_locker");
    offsets.object = jvm_field_offset("ObjectMonitor", "_object");
}

static uintptr_t field(uintptr_t base, int64_t offset)
{
    return offset < 0 ? 0 : runtime_field(ACCESS_CHECKED, base, (size_t)offset);
}

uintptr_t jvm_awaited_monitor(uintptr_t thread)
{
    return field(thread, offsets.awaited);
}

static bool is_on_stack(uintptr_t thread, uintptr_t address)
{
    return field(thread, offsets.stack_top) - address - 1 < field(thread, offsets.stack_size);
}

/* From JDK 21, a thread can list the objects that it has locked. The top counts from the thread. */
static bool is_on_lock_stack(uintptr_t thread, uintptr_t object)
{
    if (!object || offsets.lock_stack < 0 || offsets.lock_stack_top < 0 ||
        offsets.lock_stack_items < 0)
        return false;
    int64_t first = offsets.lock_stack + offsets.lock_stack_items;
    int64_t top = (uint32_t)field(thread, offsets.lock_stack + offsets.lock_stack_top);
    for (int64_t at = first; at < top && at < first + MAX_LOCK_STACK_BYTES;
         at += (int64_t)sizeof object)
        if (field(thread, at) == object)
            return true;
    return false;
}

/* Up to JDK 23 the owner is a thread, or a lock's record on its stack. Later it is a thread's id.
 */
bool jvm_owns_monitor(uintptr_t thread, uintptr_t monitor)
{
    uintptr_t owner = field(monitor, offsets.owner);
    if (owner == ANONYMOUS_OWNER)
        return is_on_lock_stack(thread, field(field(monitor, offsets.object), 0)) ||
               is_on_stack(thread, field(monitor, offsets.stack_locker));
    if (offsets.owner_id >= 0)
        return owner && owner == field(thread, offsets.owner_id);
    return owner && (owner == thread || is_on_stack(thread, owner));
}
