/* A frame is two slots below its base: the function, and a link to the caller. The link is the
 * caller's next instruction, or else a distance with the kind of call in its low bits. */
#include "luajit_frames.h"

#include "luajit_machine.h"
#include "runtime/adapters/code_key.h"
#include "runtime/adapters/lua/lua_api.h"
#include "runtime/adapters/lua/lua_states.h"
#include "runtime/adapters/lua/lua_threads.h"
#include "runtime/adapters/lua/lua_wording.h"

enum link_kind {
    LINK_LUA = 0, /* in the low two bits, like the next */
    LINK_C = 1,
    LINK_CONTINUATION = 2, /* in the low three, like the next */
    LINK_VARARG = 3,
};

enum {
    SLOT = sizeof(uint64_t),
    FFI_CALLBACK = 1, /* as a continuation */
    ENTRY_FLAGS = 3,
    /* Versions differ in the members before cur_L, which jit_base follows. */
    FIRST_PLACE_OF_CURRENT = 368,
    LAST_PLACE_OF_CURRENT = 400,
    NAMING_SLOTS = 264, /* the largest frame, and the links on both sides */
};

struct cursor {
    struct luajit_thread thread;
    uintptr_t link;             /* the slot of the next frame's */
    uintptr_t entry;            /* the native frame that runs it */
    uintptr_t next_instruction; /* its own, 0 if that is unknown, or FROM_ENTRY */
};

static const uintptr_t FROM_ENTRY = 1;

static THREAD_LOCAL uintptr_t walked_global;

/* The function of the frame whose link is at `slot`, or 0 if another value lies in its place. */
SPECIALISED uintptr_t function_of(enum access access, uintptr_t slot)
{
    uint64_t value = runtime_word(access, slot - SLOT);
    return ~value >> LUAJIT_ADDRESS_BITS == LUAJIT_TAG_FUNCTION
               ? value & ((UINT64_C(1) << LUAJIT_ADDRESS_BITS) - 1)
               : 0;
}

/* The offset of cur_L, or 0. It is the first thread among its neighbours, once any has run. */
static size_t place_of_current(uintptr_t global)
{
    static _Atomic size_t known;
    for (size_t at = FIRST_PLACE_OF_CURRENT; !known && at <= LAST_PLACE_OF_CURRENT; at += SLOT) {
        uintptr_t thread = runtime_word(ACCESS_CHECKED, global + at);
        if (runtime_field(ACCESS_CHECKED, thread, offsetof(struct luajit_thread, global)) == global)
            known = at;
    }
    return known;
}

SPECIALISED uintptr_t trace_base(enum access access, uintptr_t global)
{
    size_t current = place_of_current(global);
    return current ? runtime_word(access, global + current + SLOT) : 0;
}

uintptr_t luajit_trace_base(uintptr_t global)
{
    return trace_base(ACCESS_DIRECT, global);
}

SPECIALISED int32_t activity_of(enum access access, uintptr_t global)
{
    return (int32_t)runtime_int_field(access, global, offsetof(struct luajit_global, activity));
}

/* Returns false for a thread whose stack is being rebuilt from a trace's registers. */
SPECIALISED bool enter_thread(enum access access, struct cursor *cursor, uintptr_t address,
                              bool is_innermost)
{
    if (!runtime_read(access, &cursor->thread, address, sizeof cursor->thread))
        return false;
    uintptr_t traced = is_innermost ? trace_base(access, cursor->thread.global) : 0;
    cursor->link = (traced ?: cursor->thread.base) - SLOT;
    cursor->entry = cursor->thread.entry & ~(uintptr_t)ENTRY_FLAGS;
    cursor->next_instruction = traced ? 0 : FROM_ENTRY;
    return !is_innermost || activity_of(access, cursor->thread.global) != LUAJIT_LEAVING_TRACE;
}

/* The slot of the caller's link. */
SPECIALISED uintptr_t outer_link(enum access access, uintptr_t slot)
{
    uintptr_t link = runtime_word(access, slot);
    uint32_t instruction = 0;
    if (link % 4 != LINK_LUA)
        return slot - (link & ~(uintptr_t)7);
    if (!link || !runtime_read(access, &instruction, link - sizeof instruction, sizeof instruction))
        return slot;
    return slot - SLOT * (2 + (size_t)(instruction >> 8 & UINT8_MAX));
}

SPECIALISED void leave_entry(enum access access, struct cursor *cursor)
{
    cursor->entry = runtime_field(access, cursor->entry, offsetof(struct luajit_entry, outer)) &
                    ~(uintptr_t)ENTRY_FLAGS;
}

/* Passes over the entries that were made after the next frame, and have no frame of their own. */
SPECIALISED void find_entry(enum access access, struct cursor *cursor)
{
    for (uintptr_t inner = 0; cursor->entry > inner; leave_entry(access, cursor)) {
        int32_t results = (int32_t)runtime_int_field(access, cursor->entry,
                                                     offsetof(struct luajit_entry, results));
        if (results >= 0 || cursor->link >= cursor->thread.stack + (uintptr_t) - (intptr_t)results)
            return;
        inner = cursor->entry;
    }
}

/* A function with varargs has a second frame, above its arguments. */
SPECIALISED uintptr_t first_link(enum access access, uintptr_t slot)
{
    return runtime_word(access, slot) % 8 == LINK_VARARG ? outer_link(access, slot) : slot;
}

SPECIALISED void step(enum access access, struct cursor *cursor)
{
    uintptr_t slot = first_link(access, cursor->link), link = runtime_word(access, slot);
    bool is_continuation = link % 8 == LINK_CONTINUATION;
    cursor->next_instruction = link % 4 == LINK_LUA ? link
                               : is_continuation    ? runtime_word(access, slot - 2 * (size_t)SLOT)
                                                    : FROM_ENTRY;
    if (link % 4 == LINK_C ||
        (is_continuation && runtime_word(access, slot - 3 * (size_t)SLOT) == FFI_CALLBACK))
        leave_entry(access, cursor);
    uintptr_t outer = outer_link(access, slot);
    cursor->link = outer < slot ? outer : 0;
}

SPECIALISED bool read_function(enum access access, uintptr_t slot, struct luajit_function *function)
{
    uintptr_t address = function_of(access, slot);
    return address &&
           runtime_read(access, function, address, offsetof(struct luajit_function, c_function)) &&
           function->tag == LUAJIT_TAG_FUNCTION;
}

/* A built-in function puts its results in place of its frame, and may allocate meanwhile. */
SPECIALISED bool has_link(enum access access, const struct cursor *cursor)
{
    if (cursor->link <= cursor->thread.stack + SLOT || cursor->link >= cursor->thread.stack_end)
        return false;
    uintptr_t link = runtime_word(access, cursor->link);
    return link % 4 == LINK_LUA ? link >= MIN_PAGE_BYTES && !(link >> LUAJIT_ADDRESS_BITS)
                                : link < cursor->link - cursor->thread.stack;
}

/* A frame's `code` is the slot of its link, and its `position` its next instruction or 0. One that
 * has no function is passed over: it is returning, or only stands in for a frame in an error. */
SPECIALISED bool cursor_next(enum access access, struct cursor *cursor, struct managed_frame *frame)
{
    for (; has_link(access, cursor); step(access, cursor)) {
        struct luajit_function function;
        find_entry(access, cursor);
        if (!read_function(access, cursor->link, &function))
            continue;
        uintptr_t next = cursor->next_instruction;
        if (next == FROM_ENTRY)
            next = runtime_field(access, cursor->entry,
                                 offsetof(struct luajit_entry, next_instruction));
        bool is_lua = function.id == LUAJIT_LUA_FUNCTION;
        *frame = (struct managed_frame){
            .key = is_lua
                       ? code_key(function.code - sizeof(struct luajit_prototype), (uint32_t)next)
                       : 1,
            .sp = cursor->entry,
            .code = (const void *)cursor->link,
            .position = is_lua ? (intptr_t)next : 0};
        uintptr_t link = runtime_word(access, first_link(access, cursor->link));
        frame->key = adapter_mix(frame->key, link % 4 == LINK_LUA ? link : link % 8);
        step(access, cursor);
        return true;
    }
    return false;
}

size_t luajit_walk(const struct call *call, bool own, struct managed_frame *frames, size_t max)
{
    struct running_threads running;
    struct cursor cursor;
    size_t count = 0;
    if (adapter_keeps_native_ids())
        return 0;
    lua_threads_of_caller(&luajit, call, own ? lua_activity.state->main_thread : 0, &running);
    for (size_t i = 0; i < running.count; i++) {
        if (!enter_thread(ACCESS_DIRECT, &cursor, running.threads[i].thread, i == 0))
            return 0;
        walked_global = cursor.thread.global;
        while (count < max && cursor_next(ACCESS_DIRECT, &cursor, &frames[count]))
            count++;
    }
    /* A function is named after the instruction that called it. */
    for (size_t i = 0; i + 1 < count; i++)
        frames[i].key = adapter_mix(frames[i].key, frames[i + 1].key);
    return count;
}

/* Which instruction of a Lua function precedes `next`, counting from 1; or 0 if none does. */
static size_t instruction_before(enum access access, uintptr_t next,
                                 const struct luajit_function *function,
                                 struct luajit_prototype *prototype)
{
    if (!runtime_read(access, prototype, function->code - sizeof *prototype, sizeof *prototype) ||
        prototype->tag != LUAJIT_TAG_PROTOTYPE) {
        *prototype = (struct luajit_prototype){0};
        return 0;
    }
    size_t after = (next - function->code) / sizeof(uint32_t);
    return after <= prototype->code_size ? after : 0;
}

static bool runs_at(enum access access, uintptr_t slot, uintptr_t next)
{
    struct luajit_function function;
    struct luajit_prototype prototype;
    return read_function(access, slot, &function) && function.id == LUAJIT_LUA_FUNCTION &&
           instruction_before(access, next, &function, &prototype);
}

/* The first instruction is the function's header, and has no entry. */
static uint32_t line_at(enum access access, const struct luajit_prototype *prototype, size_t number)
{
    size_t width = prototype->line_count <= UINT8_MAX    ? 1
                   : prototype->line_count <= UINT16_MAX ? 2
                                                         : 4;
    uint32_t distance = 0;
    if (!number || !prototype->lines ||
        (number > 1 &&
         !runtime_read(access, &distance, prototype->lines + (number - 2) * width, width)))
        return 0;
    return prototype->first_line + distance;
}

/* LuaJIT works the name out from the caller's bytecode. It is given a copy of the caller's frame,
 * so that it reads nothing that a running thread changes. */
static void ask_for_name(enum access access, uintptr_t global, uintptr_t slot,
                         struct managed_name *name)
{
    uint64_t stack[NAMING_SLOTS] = {0};
    slot = first_link(access, slot);
    uintptr_t start = outer_link(access, slot) - SLOT, bytes = slot + SLOT - start;
    uint64_t *copy = &stack[2], *end = copy + bytes / SLOT;
    if (bytes < 4 * (size_t)SLOT || end > stack + NAMING_SLOTS || !memory_copy(copy, start, bytes))
        return;
    uintptr_t link = end[-1], next = link % 4 == LINK_LUA ? link : end[-3];
    if ((link % 4 != LINK_LUA && link % 8 != LINK_CONTINUATION) ||
        !runs_at(access, (uintptr_t)&copy[1], next))
        return;
    struct luajit_thread stand_in = {
        .global = global, .base = (uintptr_t)end, .stack = (uintptr_t)stack};
    lua_api_name_function(&luajit, &stand_in, name);
}

static void name_frame(enum access access, uintptr_t global, const struct managed_frame *frame,
                       struct managed_name *name)
{
    struct luajit_function function;
    struct luajit_prototype prototype;
    if (!read_function(access, (uintptr_t)frame->code, &function))
        return;
    ask_for_name(access, global, (uintptr_t)frame->code, name);
    if (function.id != LUAJIT_LUA_FUNCTION) {
        lua_word_c_function(name);
        return;
    }
    size_t number = instruction_before(access, (uintptr_t)frame->position, &function, &prototype);
    name->line = line_at(access, &prototype, number);
    struct runtime_text chunk = {
        prototype.chunk ? prototype.chunk + sizeof(struct luajit_string) : 0,
        runtime_int_field(access, prototype.chunk, offsetof(struct luajit_string, length))};
    lua_word_function(chunk, prototype.first_line, name);
}

void luajit_name_frame(const struct managed_frame *frame, struct managed_name *name)
{
    name_frame(ACCESS_DIRECT, walked_global, frame, name);
}

SPECIALISED uintptr_t callee_of(enum access access, const struct managed_frame *frame)
{
    struct luajit_function function;
    if (!read_function(access, (uintptr_t)frame->code, &function) ||
        function.id != LUAJIT_C_FUNCTION)
        return 0;
    uintptr_t callee = runtime_field(access, function_of(access, (uintptr_t)frame->code),
                                     offsetof(struct luajit_function, c_function));
    return adapter_module_holds(luajit.module, callee) ? 0 : callee;
}

void luajit_locate_frames(struct native_stack stack, struct managed_frame *frames, size_t count)
{
    (void)stack;
    for (size_t i = 0; i < count; i++) {
        frames[i].callee = callee_of(ACCESS_DIRECT, &frames[i]);
        lua_notice_extension(frames[i].callee);
    }
}

/* The interpreter keeps its position in registers, and writes it down only before a call that needs
 * it. Its base is in the first of two registers, or in the second while it calls a helper. */
static bool take_position(struct cursor *cursor, const struct registers *registers)
{
    uintptr_t next = registers->value[LUAJIT_INSTRUCTION_REGISTER];
    uintptr_t bases[] = {registers->value[LUAJIT_BASE_REGISTER],
                         registers->value[LUAJIT_SAVED_BASE_REGISTER], cursor->thread.base};
    for (size_t i = 0; i < sizeof bases / sizeof *bases; i++) {
        if (bases[i] > cursor->thread.stack && bases[i] < cursor->thread.stack_end &&
            runs_at(ACCESS_CHECKED, bases[i] - SLOT, next)) {
            cursor->link = bases[i] - SLOT;
            cursor->next_instruction = next;
            return true;
        }
    }
    return false;
}

size_t luajit_dump_thread(const struct dumped_thread *thread, struct dumped_frame *frames,
                          size_t max)
{
    struct running_threads running;
    struct cursor cursor;
    struct managed_frame frame;
    size_t count = 0;
    lua_threads_of_stack(&luajit, thread->stack, &running);
    for (size_t i = 0; i < running.count; i++) {
        if (!enter_thread(ACCESS_CHECKED, &cursor, running.threads[i].thread, i == 0) ||
            (i == 0 && !thread->call &&
             activity_of(ACCESS_CHECKED, cursor.thread.global) == LUAJIT_IN_INTERPRETER &&
             !take_position(&cursor, thread->registers)))
            continue;
        for (; count < max && cursor_next(ACCESS_CHECKED, &cursor, &frame); count++) {
            frames[count].sp = frame.sp;
            frames[count].callee = callee_of(ACCESS_CHECKED, &frame);
            name_frame(ACCESS_CHECKED, cursor.thread.global, &frame, &frames[count].name);
        }
    }
    return count;
}
