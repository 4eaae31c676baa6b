/* Reports Python's allocations, and poisons what a forced collection frees. */
#include "python_heap.h"

#include "python_counters.h"
#include "python_rules.h"
#include "python_runtime.h"
#include "runtime/adapters/blocks.h"
#include "runtime/adapters/code_key.h"
#include "runtime/adapters/objects.h"
#include "runtime/adapters/quarantine.h"
#include "runtime/adapters/runtime_memory.h"
#include "runtime/adapters/shadow_map.h"

enum {
    /* As PYTHONMALLOC=debug fills new and freed blocks, so that a crash looks familiar. */
    UNSET_BYTE = 0xcd,
    FREED_BYTE = 0xdd,
    /* A block's size is noted in words, so that at most its first 2 KiB are poisoned. */
    SIZE_UNIT = 8,
    LARGEST_POOLED_BYTES = 512,
};

static struct python_allocator real_objects, real_memory;
static const struct python_trigger *trigger;
static struct shadow_map sizes; /* Python's `free` is not told the size */
static ptrdiff_t objects;       /* interpreters with their own GIL may lose an update */

struct request {
    const struct python_allocator *real;
    enum {
        MALLOC,
        CALLOC,
        REALLOC,
    } function;
    void *block; /* the old one, and then the new one */
    size_t bytes;
};

static void perform(void *argument)
{
    struct request *request = argument;
    const struct python_allocator *real = request->real;
    if (request->function == MALLOC)
        request->block = real->malloc(real->context, request->bytes);
    else if (request->function == CALLOC)
        request->block = real->calloc(real->context, 1, request->bytes);
    else
        request->block = real->realloc(real->context, request->block, request->bytes);
}

static void forget(const void *block, enum object_fate fate)
{
    shadow_map_set(&sizes, (uintptr_t)block, 0);
    if (objects_are_tracked())
        object_gone((uintptr_t)block, fate);
}

static void allocate_under_stress(const struct call *call, struct request *request)
{
    bool is_new_object = request->real == &real_objects && request->function != REALLOC;
    struct injection injection = {0};
    if (is_new_object)
        injection = trigger->before_object(call, request->bytes);
    else if (request->block)
        forget(request->block, FATE_NONE);
    perform(request);
    if (!request->block)
        return;
    objects += is_new_object;
    size_t units = request->bytes / SIZE_UNIT;
    shadow_map_set(&sizes, (uintptr_t)request->block,
                   units < UINT8_MAX ? (uint8_t)units : UINT8_MAX);
    /* Stale contents often look valid to a tp_traverse that runs too early. */
    if (injection.collections && request->function == MALLOC)
        memset(request->block, UNSET_BYTE, request->bytes);
    if (rule_checks() == CHECK_COUNTERS)
        python_counters_watch();
    if (injection.is_sampled)
        python_rules_sample((uintptr_t)request->block);
    if (objects_are_tracked() && request->real == &real_objects)
        object_made(&python_adapter, call, (uintptr_t)request->block, request->bytes);
}

static void *allocate(const struct call *call, struct request *request)
{
    if (trigger) {
        allocate_under_stress(call, request);
    } else if (adapter_host.mode == AGENT_SITES) {
        block_serve(&python_adapter, call,
                    (struct block_request){perform, request, &request->block, request->bytes});
    } else {
        perform(request);
    }
    return request->block;
}

/* Returns whether the block is withheld from reuse. A larger one reaches the quarantine through
 * free(). */
static bool free_under_stress(void *block)
{
    size_t bytes = python_heap_block_size((uintptr_t)block);
    bool is_forced = trigger->before_free();
    forget(block, is_forced ? FATE_FREED : FATE_NONE);
    if (!is_forced)
        return false;
    memset(block, FREED_BYTE, bytes);
    return bytes > 0 && bytes <= LARGEST_POOLED_BYTES && quarantine_admits(bytes);
}

static void perform_free(void *argument)
{
    const struct request *request = argument;
    request->real->free(request->real->context, request->block);
}

static void release(const struct python_allocator *real, void *block)
{
    struct request request = {.real = real, .block = block};
    if (!block || !trigger || !free_under_stress(block))
        block_release((struct block_request){perform_free, &request, &request.block, 0});
}

static void *object_malloc(void *context, size_t bytes)
{
    (void)context;
    return allocate(THIS_CALL(), &(struct request){&real_objects, MALLOC, NULL, bytes});
}

/* Python has checked that the product does not overflow. */
static void *object_calloc(void *context, size_t count, size_t bytes)
{
    (void)context;
    return allocate(THIS_CALL(), &(struct request){&real_objects, CALLOC, NULL, count * bytes});
}

static void *object_realloc(void *context, void *block, size_t bytes)
{
    (void)context;
    return allocate(THIS_CALL(), &(struct request){&real_objects, REALLOC, block, bytes});
}

static void object_free(void *context, void *block)
{
    (void)context;
    uintptr_t address = (uintptr_t)block;
    if (block && runtime_word(ACCESS_DIRECT, address + PYTHON_OBJECT_TYPE) == python.code_type)
        code_key_retire(address);
    objects -= block && trigger;
    release(&real_objects, block);
}

static void *memory_malloc(void *context, size_t bytes)
{
    (void)context;
    return allocate(THIS_CALL(), &(struct request){&real_memory, MALLOC, NULL, bytes});
}

static void *memory_calloc(void *context, size_t count, size_t bytes)
{
    (void)context;
    return allocate(THIS_CALL(), &(struct request){&real_memory, CALLOC, NULL, count * bytes});
}

static void *memory_realloc(void *context, void *block, size_t bytes)
{
    (void)context;
    return allocate(THIS_CALL(), &(struct request){&real_memory, REALLOC, block, bytes});
}

static void memory_free(void *context, void *block)
{
    (void)context;
    release(&real_memory, block);
}

/* The context stays the real one, so a thread that sees the change half made comes to no harm. */
static void wrap(enum python_domain domain, struct python_allocator *real,
                 struct python_allocator wrapper)
{
    python.get_allocator(domain, real);
    wrapper.context = real->context;
    python.set_allocator(domain, &wrapper);
}

void python_heap_wrap(const struct python_trigger *chosen)
{
    trigger = chosen;
    wrap(
        PYTHON_DOMAIN_OBJECT, &real_objects,
        (struct python_allocator){NULL, object_malloc, object_calloc, object_realloc, object_free});
    wrap(
        PYTHON_DOMAIN_MEMORY, &real_memory,
        (struct python_allocator){NULL, memory_malloc, memory_calloc, memory_realloc, memory_free});
}

size_t python_heap_objects(void)
{
    return objects > 0 ? (size_t)objects : 0;
}

size_t python_heap_block_size(uintptr_t block)
{
    return shadow_map_get(&sizes, block) * (size_t)SIZE_UNIT;
}
