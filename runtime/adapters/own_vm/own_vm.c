/* A VM that describes itself through <stackshake/stress.h>. All its stacks are stressed. */
#include "runtime/adapters/interpose.h"
#include "runtime/adapters/objects.h"
#include "runtime/adapters/quarantine.h"
#include "runtime/adapters/runtime_memory.h"
#include "stress_link.h"

#include <string.h>
#include <xxhash.h>

extern const struct adapter own_vm_adapter;

static const struct stress_vm *_Atomic vm;
static _Atomic unsigned forced_collections; /* under way; a collector may sweep on other threads */

/* One run of the VM's walker. `out` is what its `add` fills. */
struct vm_walk {
    struct shake_stress_stack stack;
    void *out;
    size_t count;
    size_t max;
};

static size_t run_walker(struct vm_walk walk)
{
    const struct stress_vm *attached = vm;
    if (!attached || walk.max == 0)
        return 0;
    __auto_type walker = __atomic_load_n(&attached->walk, __ATOMIC_ACQUIRE);
    if (walker)
        walker(attached->walk_context, &walk.stack);
    return walk.count;
}

static void copy_name(struct managed_name *name, const char *function, const char *file,
                      uint32_t line)
{
    adapter_append_text(name->function, sizeof name->function, function);
    runtime_copy_path(ACCESS_DIRECT, name->file, sizeof name->file,
                      (struct runtime_text){(uintptr_t)file, strlen(file)});
    name->line = line;
}

/* The key is made of the text, because a collector may move or reuse the strings. */
static bool add_key(struct shake_stress_stack *stack, const char *function, const char *file,
                    uint32_t line, const void *sp)
{
    struct vm_walk *walk = (struct vm_walk *)stack;
    if (walk->count == walk->max)
        return false;
    uint64_t key = adapter_mix(XXH3_64bits(function, strlen(function)), line);
    struct managed_frame *frames = walk->out;
    frames[walk->count] = (struct managed_frame){
        .key = adapter_mix(key, XXH3_64bits(file, strlen(file))),
        .sp = (uintptr_t)sp,
        .position = (intptr_t)walk->count,
    };
    return ++walk->count < walk->max;
}

static size_t walk(const struct call *call, bool own, struct managed_frame *frames, size_t max)
{
    (void)call;
    return own ? run_walker((struct vm_walk){{add_key}, .out = frames, .max = max}) : 0;
}

static bool name_last(struct shake_stress_stack *stack, const char *function, const char *file,
                      uint32_t line, const void *sp)
{
    (void)sp;
    struct vm_walk *walk = (struct vm_walk *)stack;
    if (++walk->count == walk->max)
        copy_name(walk->out, function, file, line);
    return walk->count < walk->max;
}

/* The strings are gone by now, so this walks again, as far as the frame. */
static void name_frame(const struct managed_frame *frame, struct managed_name *name)
{
    run_walker((struct vm_walk){{name_last}, .out = name, .max = (size_t)frame->position + 1});
}

static bool add_dumped(struct shake_stress_stack *stack, const char *function, const char *file,
                       uint32_t line, const void *sp)
{
    struct vm_walk *walk = (struct vm_walk *)stack;
    if (walk->count == walk->max)
        return false;
    struct dumped_frame *frame = (struct dumped_frame *)walk->out + walk->count;
    copy_name(&frame->name, function, file, line);
    frame->sp = (uintptr_t)sp;
    return ++walk->count < walk->max;
}

static size_t dump_thread(const struct dumped_thread *thread, struct dumped_frame *frames,
                          size_t max)
{
    (void)thread;
    return run_walker((struct vm_walk){{add_dumped}, .out = frames, .max = max});
}

static bool has_walker(void)
{
    return vm && vm->walk;
}

static unsigned plan(struct chance chance)
{
    (void)chance;
    return vm->collect ? COLLECT_MAJOR : 0;
}

static void stress_point(const struct call *call, size_t bytes)
{
    if (!adapter_allocation(&own_vm_adapter, call, bytes).collections)
        return;
    forced_collections++;
    adapter_unobserved(vm->collect, vm->collect_context);
    forced_collections--;
}

static void made(const struct call *call, const void *object, size_t bytes, const char *type)
{
    if (objects_are_tracked() &&
        object_made(&own_vm_adapter, call, (uintptr_t)object, bytes) == ROLE_WATCHED && type)
        object_name((uintptr_t)object, type);
}

/* The agent cannot root an object here, so it keeps one by leaving its memory as it is. */
static bool freed(void *object, size_t bytes)
{
    bool is_forced = forced_collections > 0;
    if (objects_are_tracked() &&
        object_gone((uintptr_t)object, is_forced ? FATE_FREED : FATE_NONE) == ROLE_KEPT)
        return true;
    if (!is_forced || !quarantine_admits(bytes))
        return false;
    memset(object, ADAPTER_POISON_BYTE, bytes);
    return true;
}

const struct stress_objects *shake_agent_stress_objects_1(void)
{
    static const struct stress_objects handlers = {made, freed};
    return adapter_host.mode == AGENT_GC ? &handlers : NULL;
}

/* The adapter has no marker, since a program may link libstackshake.so for other reasons. */
stress_point_handler *shake_agent_stress_link_1(const struct stress_vm *attached)
{
    vm = attached;
    adapter_adopt(&own_vm_adapter, (uintptr_t)attached);
    return adapter_is_attached(&own_vm_adapter) && adapter_host.observing ? stress_point : NULL;
}

static const char *attach(const struct module *runtime)
{
    (void)runtime;
    return NULL;
}

const struct adapter own_vm_adapter = {
    .name = "<stackshake/stress.h>",
    .attach = attach,
    .plan = plan,
    .walk = walk,
    .name_frame = name_frame,
    .dump_thread = dump_thread,
    .dumps_on_thread = true,
    .runs_on_any_thread = has_walker,
};
