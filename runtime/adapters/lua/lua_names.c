/* Reads a frame's function, file and line, and words them as Lua's tracebacks do. */
#include "lua_frames.h"
#include "lua_runtime.h"
#include "runtime/adapters/runtime_memory.h"

#include <limits.h>

/* A call with all that it points to, checked. */
struct call_copy {
    struct lua_call call;
    struct lua_value function;
    struct lua_prototype prototype; /* unless it is a C function's */
    int32_t instruction;            /* the current one; -1 before the first */
};

static bool copy_call(struct call_copy *copy, uintptr_t address)
{
    if (!memory_copy(&copy->call, address, sizeof copy->call) ||
        !memory_copy(&copy->function, copy->call.function, sizeof copy->function))
        return false;
    copy->call.function = (uintptr_t)&copy->function;
    if (copy->call.status & LUA_CALL_IS_C)
        return true;
    uintptr_t prototype = runtime_word(ACCESS_CHECKED, copy->function.value + LUA_CLOSURE_BODY);
    if (copy->function.tag != LUA_TAG_LUA_CLOSURE ||
        !memory_copy(&copy->prototype, prototype, sizeof copy->prototype) ||
        copy->prototype.tag != LUA_TAG_PROTOTYPE)
        return false;
    uintptr_t next = (copy->call.next_instruction - copy->prototype.code) / sizeof(uint32_t);
    copy->instruction = (int32_t)(next - 1);
    return next <= (uint32_t)copy->prototype.code_size;
}

/* Copies a zero-terminated text, as far as it fits and can be read. */
static void copy_text(char *to, size_t size, uintptr_t from)
{
    size_t used = 0;
    while (used < size - 1 && !memchr(to, 0, used)) {
        size_t piece = PAGE_BYTES - (from + used) % PAGE_BYTES;
        if (piece > size - 1 - used)
            piece = size - 1 - used;
        if (!memory_copy(to + used, from + used, piece))
            break;
        used += piece;
    }
    used = strnlen(to, used);
    memset(to + used, 0, size - used);
}

static void append_number(char *to, size_t size, uint32_t number)
{
    if (number >= 10)
        append_number(to, size, number / 10);
    adapter_append_text(to, size, (char[]){(char)('0' + number % 10), 0});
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

static struct runtime_text text_of(uintptr_t string)
{
    struct lua_string header;
    if (!memory_copy(&header, string, sizeof header))
        return (struct runtime_text){0};
    size_t length = header.tag == LUA_TAG_LONG_STRING ? header.long_length : header.short_length;
    return (struct runtime_text){string + sizeof header, length};
}

/* A chunk's name is "@" and a file, "=" and a label, or its own source text. */
static void name_chunk(const struct lua_prototype *prototype, char *file, size_t size)
{
    char text[46]; /* what luaO_chunkid keeps of source text */
    if (!prototype->source) {
        adapter_append_text(file, size, "?");
        return;
    }
    struct runtime_text source = text_of(prototype->source);
    runtime_copy_text(ACCESS_CHECKED, text, sizeof text, source);
    if (text[0] == '@' || text[0] == '=') {
        runtime_copy_path(ACCESS_CHECKED, file, size,
                          (struct runtime_text){source.bytes + 1, source.length - 1});
        return;
    }
    size_t first_line = strcspn(text, "\n");
    bool is_cut = text[first_line] || first_line == sizeof text - 1;
    text[first_line] = 0;
    adapter_append_text(file, size, "[string \"");
    adapter_append_text(file, size, text);
    adapter_append_text(file, size, is_cut ? "...\"]" : "\"]");
}

enum {
    /* Room for a LUA_IDSIZE of PATH_MAX. The host's stack has to hold it. */
    MAX_DEBUG_WORDS = (PATH_MAX + 128) / sizeof(uintptr_t),
    /* Lua keeps a lua_Debug on the stack, so none is larger than a usual stack. */
    MEASURING_BYTES = 8 << 20,
};

static _Atomic size_t measured_words;

void lua_names_reset(void)
{
    measured_words = 0;
}

/* The size of this Lua's lua_Debug, or 0 if it is unknown. lua_getstack stores only the thread's
 * call, in the last word. */
static size_t debug_words(const struct lua_thread *thread)
{
    uintptr_t *debug = measured_words ? NULL : memory_map(MEASURING_BYTES);
    if (!debug)
        return measured_words;
    lua.get_stack(thread, 0, debug);
    size_t last = 0;
    while (last < MAX_DEBUG_WORDS && debug[last] != thread->call)
        last++;
    memory_unmap(debug, MEASURING_BYTES);
    if (last == MAX_DEBUG_WORDS)
        adapter_note(&lua_adapter,
                     "its LUA_IDSIZE is too large, so its functions are named by file and line");
    measured_words = last + 1;
    return last + 1;
}

/* Lua works the name out from the caller's bytecode. It is given copies of both calls, so that it
 * reads nothing that a running thread changes. */
static void ask_for_name(const struct managed_frame *frame, struct call_copy *callee,
                         struct managed_name *name)
{
    uintptr_t thread = (uintptr_t)frame->position & ~(uintptr_t)LUA_FRAME_ENDS_RUN;
    struct lua_thread stand_in = {
        .global = runtime_word(ACCESS_CHECKED, thread + offsetof(struct lua_thread, global)),
        .call = (uintptr_t)&callee->call};
    struct call_copy caller;
    if (!lua.get_info || !lua.get_stack || !stand_in.global ||
        !copy_call(&caller, callee->call.previous) ||
        (!(caller.call.status & LUA_CALL_IS_C) && caller.instruction < 0))
        return;
    size_t words = debug_words(&stand_in);
    if (words <= LUA_DEBUG_NAME || words > MAX_DEBUG_WORDS)
        return;
    uintptr_t debug[words];
    debug[LUA_DEBUG_NAME] = 0;
    debug[words - 1] = stand_in.call;
    callee->call.previous = (uintptr_t)&caller.call;
    if (lua.get_info(&stand_in, "n", debug) && debug[LUA_DEBUG_NAME])
        copy_text(name->function, sizeof name->function, debug[LUA_DEBUG_NAME]);
    callee->call.previous = 0;
}

static void name_by_definition(const struct lua_prototype *prototype, struct managed_name *name)
{
    const size_t size = sizeof name->function;
    if (prototype->line_defined == 0) {
        adapter_append_text(name->function, size, "main chunk");
        return;
    }
    adapter_append_text(name->function, size, "function <");
    adapter_append_text(name->function, size, basename(name->file));
    adapter_append_text(name->function, size, ":");
    append_number(name->function, size, (uint32_t)prototype->line_defined);
    adapter_append_text(name->function, size, ">");
}

void lua_name_frame(const struct managed_frame *frame, struct managed_name *name)
{
    struct call_copy copy;
    if (!copy_call(&copy, (uintptr_t)frame->code))
        return;
    ask_for_name(frame, &copy, name);
    if (copy.call.status & LUA_CALL_IS_C) {
        adapter_append_text(name->file, sizeof name->file, "[C]");
        if (!name->function[0])
            adapter_append_text(name->function, sizeof name->function, "?");
        return;
    }
    name_chunk(&copy.prototype, name->file, sizeof name->file);
    name->line = line_at(&copy.prototype, copy.instruction);
    if (!name->function[0])
        name_by_definition(&copy.prototype, name);
}
