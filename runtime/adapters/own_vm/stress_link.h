/* How <stackshake/stress.h> in libstackshake.so reaches its adapter in the agent. The two may come
 * from different releases, so a change here needs a new number in the function's name. */
#pragma once

#include "unwind/base/registers.h"

#include <stackshake/stress.h>

/* What the VM has attached. It stays in the library. */
struct stress_vm {
    void (*collect)(void *context);
    void *collect_context;
    void (*walk)(void *context, struct shake_stress_stack *stack);
    void *walk_context;
};

/* The agent embeds this in its own state for one walk. */
struct shake_stress_stack {
    bool (*add)(struct shake_stress_stack *stack, const char *function, const char *file,
                uint32_t line, const void *sp);
};

typedef void stress_point_handler(const struct call *call, size_t bytes);

/* Returns the handler for stress points, or null if the agent does not watch allocations. */
__attribute__((visibility("default"))) stress_point_handler *
shake_agent_stress_link_1(const struct stress_vm *vm);

struct stress_objects {
    void (*made)(const struct call *call, const void *object, size_t bytes, const char *type);
    bool (*freed)(void *object, size_t bytes);
};

/* Returns null if the agent has no use for single objects. */
__attribute__((visibility("default"))) const struct stress_objects *
shake_agent_stress_objects_1(void);
