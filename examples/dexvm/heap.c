/* A copying collector whose only roots are the registers that the register maps name. */
#include "vm.h"

#include <stackshake/stress.h>
#include <string.h>
#include <sys/mman.h>

/* Old spaces stay unreadable for this many collections, so that a stale pointer crashes. */
enum {
    RETIRED_SPACES = 64
};

struct space {
    char *start;
    size_t size, used;
};

static struct space space, retired[RETIRED_SPACES];
static size_t collections;
static bool loses_a_root;

static struct space space_new(size_t size)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        fail("out of memory");
    return (struct space){start, size, 0};
}

static void space_retire(struct space old)
{
    struct space *oldest = &retired[collections++ % RETIRED_SPACES];
    if (oldest->start)
        munmap(oldest->start, oldest->size);
    *oldest = old;
    madvise(old.start, old.size, MADV_DONTNEED);
    mprotect(old.start, old.size, PROT_NONE);
}

static size_t object_size(size_t length)
{
    return sizeof(struct object) + length * sizeof(value);
}

static void forward(value *slot)
{
    struct object *object = (struct object *)*slot;
    if (!object)
        return;
    if (object->type) {
        size_t size = object_size(object->length);
        object->moved_to = memcpy(space.start + space.used, object, size);
        object->type = NULL;
        space.used += size;
    }
    *slot = (value)object->moved_to;
}

/* Every frame stands at an allocation or a call, and both are GC points. */
static void forward_registers(const struct frame *frame, bool lose_one)
{
    const struct shake_dex_method *definition = frame->method->definition;
    uint32_t pc = (uint32_t)(frame->pc - definition->code);
    const uint8_t *references = shake_register_map_find(frame->method->map, pc);
    if (!references)
        fail("out of memory");
    for (size_t i = 0; i < definition->registers; i++) {
        if (!(references[i / 8] >> i % 8 & 1))
            continue;
        if (!lose_one)
            forward(&frame->registers[i]);
        lose_one = false;
    }
}

static void forward_slots(struct object *object)
{
    const struct type *type = object->type;
    for (size_t i = 0; i < object->length; i++)
        if (type->is_array ? type->holds_references
                           : program.fields[type->first_field + i].is_reference)
            forward(&object->slots[i]);
}

static void collect_into(size_t size)
{
    struct space old = space;
    space = space_new(size);
    for (const struct frame *frame = innermost_frame; frame; frame = frame->caller)
        forward_registers(frame, loses_a_root && frame == innermost_frame);
    for (size_t scanned = 0; scanned < space.used;) {
        struct object *object = (struct object *)(space.start + scanned);
        forward_slots(object);
        scanned += object_size(object->length);
    }
    space_retire(old);
}

static void collect(void *unused)
{
    (void)unused;
    collect_into(space.size);
}

void heap_start(size_t bytes, bool lose_a_root)
{
    space = space_new(bytes);
    loses_a_root = lose_a_root;
    shake_stress_attach(collect, NULL);
}

struct object *heap_allocate(const struct type *type, size_t length)
{
    size_t size = object_size(length);
    shake_stress_point(size);
    if (space.used + size > space.size) {
        collect(NULL);
        if (space.used + size > space.size / 2)
            collect_into(2 * (space.size + size));
    }
    struct object *object = (struct object *)(space.start + space.used);
    space.used += size;
    object->type = type;
    object->length = length;
    return object;
}
