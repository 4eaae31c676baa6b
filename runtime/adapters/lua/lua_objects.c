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

/* Each table has a metatable of its own, so the state's slot for all tables' is unused. But the
 * collector marks it, last in its atomic step, so a new object there needs no barrier. A chain of
 * closures hangs from it, each with one kept object. Lua frees them with the state. */
static void keep(struct lua_global *global, lua_allocator *allocate, struct lua_value object)
{
    struct lua_c_closure *link = allocate(global->allocator_context, NULL, 0, sizeof *link);
    if (!link)
        return;
    uintptr_t *root = &global->metatables[LUA_TAG_TABLE];
    *link = (struct lua_c_closure){
        .next = global->all_objects,
        .tag = LUA_TAG_C_CLOSURE,
        .marked = global->current_white & LUA_WHITE_BITS,
        .upvalue_count = 2,
        .upvalues = {object, {*root, *root ? LUA_TAG_C_CLOSURE | LUA_TAG_COLLECTABLE : 0}},
    };
    global->paid_bytes += (ptrdiff_t)sizeof *link;
    global->all_objects = *root = (uintptr_t)link;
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
        keep(global, allocate, (struct lua_value){object, (uint8_t)block.tag | LUA_TAG_COLLECTABLE});
    if (role == ROLE_WATCHED)
        object_name(block.address, type_names[block.tag]);
}

/* An object with a finalizer stays for another cycle, but what it owns is about to go. */
void lua_objects_survey(const struct lua_global *global)
{
    for (uintptr_t object = global->to_finalize; object && objects_are_tracked();
         object = ((const struct lua_c_closure *)object)->next)
        object_gone(object, FATE_FREED);
}

/* During a sweep, the dead have the white that is not the current one. */
void lua_name_holder(uintptr_t block, bool is_object, uintptr_t lost, struct holder *holder)
{
    (void)lost;
    const struct lua_c_closure *header = (const void *)block;
    if (is_object && latest_state && header->tag == LUA_TAG_USERDATA &&
        !(header->marked & LUA_WHITE_BITS & ~latest_state->current_white))
        *holder = (struct holder){HOLDER_OBJECT, "userdata", 0};
}
