/* <stackshake/stress.h>, as libstackshake.so has it. own_vm.c is the agent's side. */
#include "stress_link.h"

#pragma weak shake_agent_stress_link_1
#pragma weak shake_agent_stress_objects_1

static struct stress_vm vm;
static stress_point_handler *handler;
static const struct stress_objects *objects;

static void link_to_agent(void)
{
    if (shake_agent_stress_link_1)
        handler = shake_agent_stress_link_1(&vm);
    if (handler && shake_agent_stress_objects_1)
        objects = shake_agent_stress_objects_1();
}

void shake_stress_attach(void (*collect)(void *context), void *context)
{
    vm.collect_context = context;
    vm.collect = collect;
    link_to_agent();
}

void shake_stress_attach_walker(void (*walk)(void *context, struct shake_stress_stack *stack),
                                void *context)
{
    /* A dump may come at any moment, and must not pair one walker with another's context. */
    __atomic_store_n(&vm.walk, NULL, __ATOMIC_RELEASE);
    __atomic_store_n(&vm.walk_context, context, __ATOMIC_RELEASE);
    __atomic_store_n(&vm.walk, walk, __ATOMIC_RELEASE);
    link_to_agent();
}

void shake_stress_point(size_t bytes)
{
    if (__builtin_expect(handler == NULL, 1))
        return;
    handler(THIS_CALL(), bytes);
    __asm__ volatile("" ::: "memory"); /* no tail call: the handler reads this frame */
}

void shake_stress_made(const void *object, size_t bytes, const char *type)
{
    if (__builtin_expect(objects == NULL, 1))
        return;
    objects->made(THIS_CALL(), object, bytes, type);
    __asm__ volatile("" ::: "memory");
}

bool shake_stress_freed(void *object, size_t bytes)
{
    return objects && object && objects->freed(object, bytes);
}

bool shake_stress_frame(struct shake_stress_stack *stack, const char *function, const char *file,
                        uint32_t line, const void *sp)
{
    return stack->add(stack, function ? function : "", file ? file : "", line, sp);
}
