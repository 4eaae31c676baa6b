/* Keeps and names Lua's objects without calling Lua, which cannot be entered from its allocator. */
#include "lua_objects.h"

#include "lua_runtime.h"
#include "runtime/adapters/objects.h"
#include "unwind/base/thread_blocks.h"

static const char *const type_names[] = {
    [LUA_TAG_STRING] = "string",     [LUA_TAG_TABLE] = "table",   [LUA_TAG_FUNCTION] = "function",
    [LUA_TAG_USERDATA] = "userdata", [LUA_TAG_THREAD] = "thread",
};

static THREAD_LOCAL const struct lua_global *latest_state;

/* Makes a closure that refers to both values, and that Lua will free. Returns it, or 0. */
static uintptr_t new_pair(struct lua_global *global, lua_allocator *allocate, uintptr_t first,
                          uintptr_t second)
{
    const uint8_t any_object =
        LUA_TAG_C_CLOSURE | LUA_TAG_COLLECTABLE; /* marking asks the object */
    struct lua_c_closure *pair = allocate(global->allocator_context, NULL, 0, sizeof *pair);
    if (!pair)
        return 0;
    *pair = (struct lua_c_closure){
        .next = global->all_objects,
        .tag = LUA_TAG_C_CLOSURE,
        .marked = global->current_white & LUA_WHITE_BITS,
        .upvalue_count = 2,
        .upvalues = {{first, first ? any_object : 0}, {second, second ? any_object : 0}},
    };
    global->paid_bytes += (ptrdiff_t)sizeof *pair;
    object_gone((uintptr_t)pair, FATE_NONE); /* as a block from malloc, it would be a holder */
    return global->all_objects = (uintptr_t)pair;
}

/* Each table has a metatable of its own, so the state's slot for all tables' is unused. But the
 * collector marks it, last in its atomic step, so a new object there needs no barrier. */
static void keep(struct lua_global *global, lua_allocator *allocate, uintptr_t object)
{
    uintptr_t *root = &global->metatables[LUA_TAG_TABLE];
    *root = new_pair(global, allocate, object, *root) ?: *root;
}

void lua_object_made(const struct call *call, struct lua_global *global, lua_allocator *allocate,
                     struct lua_block block)
{
    if (block.tag > LUA_TAG_THREAD) /* C code cannot point to upvalues and prototypes */
        return;
    latest_state = global;
    enum object_role role = object_made(&lua_adapter, call, block.address, block.bytes);
    uintptr_t object = block.address + (block.tag == LUA_TAG_THREAD ? LUA_EXTRA_SPACE : 0);
    if (role == ROLE_KEPT)
        keep(global, allocate, object);
    if (role == ROLE_WATCHED)
        object_name(block.address, type_names[block.tag]);
}

void lua_objects_add_garbage(struct lua_global *global, lua_allocator *allocate)
{
    new_pair(global, allocate, 0, 0);
}

/* An object with a finalizer stays for another cycle, but what it owns is about to go. */
void lua_objects_survey(const struct lua_global *global)
{
    static THREAD_LOCAL uintptr_t surveyed;
    uintptr_t first = global->to_finalize;
    for (uintptr_t object = first; object && first != surveyed;
         object = ((const struct lua_c_closure *)object)->next)
        object_gone(object, FATE_FREED);
    surveyed = first;
}

/* The state and its first stack are allocated before the adapter knows of them. */
static bool is_states_own(uintptr_t block)
{
    const uintptr_t most_overhead = 128; /* of a host's allocator */
    const struct lua_thread *thread = (const void *)latest_state->main_thread;
    return (uintptr_t)thread - block < most_overhead || thread->stack - block < most_overhead;
}

/* During a sweep, the dead have the white that is not the current one. */
bool lua_name_holder(uintptr_t block, bool is_object, uintptr_t lost, struct holder *holder)
{
    (void)lost;
    const struct lua_c_closure *header = (const void *)block;
    if (is_object && latest_state && header->tag == LUA_TAG_USERDATA &&
        !(header->marked & LUA_WHITE_BITS & ~latest_state->current_white))
        *holder = (struct holder){HOLDER_OBJECT, "userdata", 0};
    return is_object || !latest_state || !is_states_own(block);
}
