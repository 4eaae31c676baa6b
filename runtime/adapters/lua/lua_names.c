/* Reads a frame's function, file and line. */
#include "lua_api.h"
#include "lua_calls.h"
#include "lua_frames.h"
#include "lua_wording.h"

/* A call with all that it points to, checked. */
struct call_copy {
    uintptr_t address;
    struct lua_call call;
    struct lua_value function;
    struct lua_prototype prototype; /* unless it is a C function's */
    int32_t instruction;            /* the current one; -1 before the first */
};

/* Before 5.4, a prototype has a whole line for each instruction. They go where the deltas would. */
#define AS_IN_5_4(own)                                                                             \
    (struct lua_prototype)                                                                         \
    {                                                                                              \
        .code_size = (own).code_size, .line_defined = (own).line_defined, .code = (own).code,      \
        .line_deltas = (own).line_count ? (own).lines : 0, .source = (own).source                  \
    }

static bool copy_prototype(struct lua_prototype *prototype, uintptr_t address)
{
    union {
        struct lua53_prototype v3;
        struct lua51_prototype v1;
    } own;
    if (lua.shape.version == LUA_5_4)
        return memory_copy(prototype, address, sizeof *prototype) &&
               prototype->tag == LUA_TAG_PROTOTYPE;
    if (!memory_copy(&own, address, sizeof own) || own.v3.tag != LUA53_TAG_PROTOTYPE)
        return false;
    *prototype = lua.shape.version == LUA_5_3 ? AS_IN_5_4(own.v3) : AS_IN_5_4(own.v1);
    return true;
}

static bool copy_call(struct call_copy *copy, const struct lua_stack *stack, uintptr_t address)
{
    copy->address = address;
    if (!lua_read_call(ACCESS_CHECKED, lua.shape.version, stack, address, &copy->call) ||
        !memory_copy(&copy->function, copy->call.function, sizeof copy->function))
        return false;
    if (copy->call.status & LUA_CALL_IS_C)
        return true;
    if (!copy_prototype(&copy->prototype,
                        lua_function_body(ACCESS_CHECKED, lua.shape.version, &copy->call)))
        return false;
    uintptr_t next = (copy->call.next_instruction - copy->prototype.code) / sizeof(uint32_t);
    copy->instruction = (int32_t)(next - 1);
    return next <= (uint32_t)copy->prototype.code_size;
}

static int32_t absolute_line(const struct lua_prototype *prototype, int32_t instruction)
{
    int32_t low = 0, high = prototype->absolute_line_count;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        struct {
            int32_t instruction, line;
        } entry;
        if (!memory_copy(&entry, prototype->absolute_lines + (size_t)middle * sizeof entry,
                         sizeof entry))
            break;
        if (entry.instruction == instruction)
            return entry.line;
        if (entry.instruction < instruction)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

/* Each instruction has its line's distance from the one before, or else an absolute entry. */
static uint32_t line_at(const struct lua_prototype *prototype, int32_t instruction)
{
    int8_t deltas[LUA_MAX_RELATIVE_LINES + 1];
    int32_t count = instruction < (int32_t)sizeof deltas ? instruction + 1 : (int32_t)sizeof deltas;
    int32_t first = instruction + 1 - count;
    if (!prototype->line_deltas ||
        (count && !memory_copy(deltas, prototype->line_deltas + (size_t)first, (size_t)count)))
        return 0;
    int32_t distance = 0;
    for (int32_t i = count - 1; i >= 0; i--) {
        if (deltas[i] == LUA_LINE_IS_ABSOLUTE)
            return (uint32_t)(absolute_line(prototype, first + i) + distance);
        distance += deltas[i];
    }
    return (uint32_t)(prototype->line_defined + distance);
}

static uint32_t line_of(const struct call_copy *copy)
{
    if (lua.shape.version == LUA_5_4)
        return line_at(&copy->prototype, copy->instruction);
    if (copy->instruction < 0)
        return copy->prototype.line_deltas ? (uint32_t)copy->prototype.line_defined : 0;
    return runtime_int_field(ACCESS_CHECKED, copy->prototype.line_deltas,
                             (size_t)copy->instruction * sizeof(int32_t));
}

static struct runtime_text text_of(uintptr_t string)
{
    struct lua_string header;
    if (!memory_copy(&header, string, sizeof header))
        return (struct runtime_text){0};
    bool is_long = header.tag == LUA_TAG_LONG_STRING || lua.shape.version == LUA_5_1;
    return (struct runtime_text){string + sizeof header,
                                 is_long ? header.long_length : header.short_length};
}

/* Where each version has what a copy of a thread needs. */
static const struct call_places {
    size_t bytes, function, next_instruction; /* of a call */
    size_t current;                           /* in a thread */
} places[] = {
    [LUA_5_1] = {sizeof(struct lua51_call), offsetof(struct lua51_call, function),
                 offsetof(struct lua51_call, next_instruction),
                 offsetof(struct lua51_thread, call)},
    [LUA_5_3] = {sizeof(struct lua53_call), offsetof(struct lua53_call, function),
                 offsetof(struct lua53_call, next_instruction),
                 offsetof(struct lua53_thread, call)},
    [LUA_5_4] = {sizeof(struct lua_call), offsetof(struct lua_call, function),
                 offsetof(struct lua_call, next_instruction), offsetof(struct lua_thread, call)},
};

/* Fails if the thread has moved on since `copy` was taken. */
static bool copy_for_lua(void *to, const struct call_copy *copy)
{
    const struct call_places *place = &places[lua.shape.version];
    if (!memory_copy(to, copy->address, place->bytes) ||
        LUA_MEMBER(uintptr_t, to, place->function) != copy->call.function)
        return false;
    LUA_MEMBER(uintptr_t, to, place->function) = (uintptr_t)&copy->function;
    if (!(copy->call.status & LUA_CALL_IS_C))
        LUA_MEMBER(uintptr_t, to, place->next_instruction) = copy->call.next_instruction;
    return true;
}

/* Lua works the name out from the caller's bytecode. It is given copies of both calls, so that it
 * reads nothing that a running thread changes. */
static void ask_for_name(uintptr_t thread, const struct lua_stack *stack,
                         const struct call_copy *callee, struct managed_name *name)
{
    const struct call_places *place = &places[lua.shape.version];
    uintptr_t stand_in[sizeof(struct lua53_thread) / sizeof(uintptr_t)] = {0};
    uintptr_t calls[2 * sizeof(struct lua53_call) / sizeof(uintptr_t)];
    void *inner = (char *)calls + place->bytes;
    uintptr_t global = runtime_word(ACCESS_CHECKED, thread + lua.shape.global);
    struct call_copy caller;
    if (!global || !copy_call(&caller, stack, callee->call.previous) ||
        (!(caller.call.status & LUA_CALL_IS_C) && caller.instruction < 0) ||
        !copy_for_lua(calls, &caller) || !copy_for_lua(inner, callee))
        return;
    LUA_MEMBER(uintptr_t, stand_in, lua.shape.global) = global;
    LUA_MEMBER(uintptr_t, stand_in, place->current) = (uintptr_t)inner;
    if (lua.shape.version == LUA_5_1)
        LUA_MEMBER(uintptr_t, stand_in, offsetof(struct lua51_thread, first_call)) =
            (uintptr_t)calls;
    else
        LUA_MEMBER(uintptr_t, inner, offsetof(struct lua_call, previous)) = (uintptr_t)calls;
    lua_api_name_function(&lua, stand_in, name);
}

void lua_name_frame(const struct managed_frame *frame, struct managed_name *name)
{
    uintptr_t thread = (uintptr_t)frame->position & ~(uintptr_t)LUA_FRAME_ENDS_RUN;
    struct lua_stack stack;
    struct call_copy copy;
    if (!lua_read_stack(ACCESS_CHECKED, lua.shape.version, thread, &stack) ||
        !copy_call(&copy, &stack, (uintptr_t)frame->code))
        return;
    ask_for_name(thread, &stack, &copy, name);
    if (copy.call.status & LUA_CALL_IS_C) {
        lua_word_c_function(name);
        return;
    }
    name->line = line_of(&copy);
    lua_word_function(text_of(copy.prototype.source), (uint32_t)copy.prototype.line_defined, name);
}
