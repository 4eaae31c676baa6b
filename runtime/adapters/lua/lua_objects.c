/* Keeps and names Lua's objects without calling Lua, which cannot be entered from its allocator. */
#include "lua_objects.h"

#include "lua_older_layouts.h"
#include "lua_paced_heap.h"
#include "runtime/adapters/objects.h"

/* The member of the global state, in whichever version's. */
#define GLOBAL(state, member)                                                                      \
    (lua.shape.version == LUA_5_4 ? &((struct lua_global *)(state)->global)->member                \
                                  : &((struct lua53_global *)(state)->global)->member)

const char *lua_type_name(unsigned tag)
{
    static const char *const names[] = {
        [LUA_TAG_STRING] = "string",     [LUA_TAG_TABLE] = "table",
        [LUA_TAG_FUNCTION] = "function", [LUA_TAG_USERDATA] = "userdata",
        [LUA_TAG_THREAD] = "thread",
    };
    return tag <= LUA_TAG_THREAD ? names[tag] : NULL;
}

static uint8_t white_bits(void)
{
    return lua.shape.version == LUA_5_4 ? LUA_WHITE_BITS : LUA53_WHITE_BITS;
}

/* Makes a closure that refers to both values, and that Lua will free. Returns it, or 0. */
static uintptr_t new_pair(const struct lua_state *state, uintptr_t first, uintptr_t second)
{
    const uint8_t any_object =
        LUA_TAG_C_CLOSURE | LUA_TAG_COLLECTABLE; /* marking asks the object */
    struct lua_c_closure *pair = lua_state_allocate(state, sizeof *pair);
    if (!pair)
        return 0;
    *pair = (struct lua_c_closure){
        .next = *GLOBAL(state, all_objects),
        .tag = LUA_TAG_C_CLOSURE,
        .marked = *GLOBAL(state, current_white) & white_bits(),
        .upvalue_count = 2,
        .upvalues = {{first, first ? any_object : 0}, {second, second ? any_object : 0}},
    };
    ((struct lua_global *)state->global)->paid_bytes += (ptrdiff_t)sizeof *pair;
    return *GLOBAL(state, all_objects) = (uintptr_t)pair;
}

/* Each table has a metatable of its own, so the state's slot for all tables' is unused. But the
 * collector marks it, last in its atomic step, so a new object there needs no barrier. */
static void keep(const struct lua_state *state, uintptr_t object)
{
    uintptr_t *root = &(*GLOBAL(state, metatables))[LUA_TAG_TABLE];
    *root = new_pair(state, object, *root) ?: *root;
}

void lua_object_made(const struct call *call, const struct lua_state *state, struct lua_block block,
                     enum lua_tag tag)
{
    if (!lua_type_name(tag))
        return;
    enum object_role role = object_made(&lua_adapter, call, block.address, block.bytes);
    if (role == ROLE_KEPT)
        keep(state, block.address + (tag == LUA_TAG_THREAD ? LUA_EXTRA_SPACE : 0));
    if (role == ROLE_WATCHED)
        object_name(block.address, lua_type_name(tag));
}

void lua_objects_add_garbage(const struct lua_state *state)
{
    new_pair(state, 0, 0);
}

/* An object with a finalizer stays for another cycle, but what it owns is about to go. */
void lua_objects_survey(const struct lua_state *state)
{
    static THREAD_LOCAL uintptr_t surveyed;
    uintptr_t first = *GLOBAL(state, to_finalize);
    for (uintptr_t object = first; object && first != surveyed;
         object = ((const struct lua_c_closure *)object)->next)
        object_gone(object, FATE_FREED);
    surveyed = first;
}

/* The state and its first stack are allocated before the adapter knows of them. */
static bool is_states_own(const struct lua_state *state, uintptr_t block)
{
    static const size_t stacks[] = {[LUA_5_1] = offsetof(struct lua51_thread, stack),
                                    [LUA_5_3] = offsetof(struct lua53_thread, stack),
                                    [LUA_5_4] = offsetof(struct lua_thread, stack)};
    const uintptr_t most_overhead = 128; /* of a host's allocator */
    uintptr_t stack = LUA_MEMBER(uintptr_t, state->main_thread, stacks[lua.shape.version]);
    return state->main_thread - block < most_overhead || stack - block < most_overhead;
}

/* During a sweep, the dead have the white that is not the current one. */
bool lua_name_holder(uintptr_t block, bool is_object, uintptr_t lost, struct holder *holder)
{
    (void)lost;
    const struct lua_state *state = lua_activity.state;
    const struct lua_c_closure *header = (const void *)block;
    if (!state || !state->global || state->runtime != &lua)
        return true;
    if (is_object && header->tag == LUA_TAG_USERDATA &&
        !(lua.pacing ? lua_paced_is_dead(state, block)
                     : header->marked & white_bits() & ~*GLOBAL(state, current_white)))
        *holder = (struct holder){HOLDER_OBJECT, "userdata", 0};
    return is_object || !is_states_own(state, block);
}
