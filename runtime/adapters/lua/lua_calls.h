/* Reads a thread and its calls from any version but LuaJIT, as if they were 5.4's. A caller that
 * passes a constant version pays for no other. */
#pragma once

#include "lua_older_layouts.h"
#include "lua_runtime.h"
#include "runtime/adapters/runtime_memory.h"

struct lua_stack {
    uintptr_t call, slots, slots_end;
    uintptr_t first_call, next_instruction; /* in 5.1 only */
};

SPECIALISED bool lua_read_stack(enum access access, enum lua_version version, uintptr_t address,
                                struct lua_stack *stack)
{
    union {
        struct lua_thread v4;
        struct lua53_thread v3;
        struct lua51_thread v1;
    } thread;
    if (version == LUA_5_4 && runtime_read(access, &thread, address, sizeof thread.v4))
        *stack = (struct lua_stack){thread.v4.call, thread.v4.stack, thread.v4.stack_end, 0, 0};
    else if (version == LUA_5_3 && runtime_read(access, &thread, address, sizeof thread.v3))
        *stack = (struct lua_stack){thread.v3.call, thread.v3.stack, thread.v3.stack_end, 0, 0};
    else if (version == LUA_5_1 && runtime_read(access, &thread, address, sizeof thread.v1))
        *stack = (struct lua_stack){thread.v1.call, thread.v1.stack, thread.v1.stack_end,
                                    thread.v1.first_call, thread.v1.next_instruction};
    else
        return false;
    return true;
}

SPECIALISED bool lua53_read_call(enum access access, uintptr_t address, struct lua_call *call)
{
    struct lua53_call own;
    if (!runtime_read(access, &own, address, sizeof own))
        return false;
    *call = (struct lua_call){
        .function = own.function,
        .previous = own.previous,
        .next_instruction = own.next_instruction,
        .status = (uint16_t)((own.status & LUA53_CALL_IS_LUA ? 0 : LUA_CALL_IS_C) |
                             (own.status & LUA53_CALL_IS_FRESH ? LUA_CALL_IS_FRESH : 0) |
                             (own.status & LUA53_CALL_IN_HOOK ? LUA_CALL_IN_HOOK : 0) |
                             (own.status & LUA53_CALL_IS_TAIL ? LUA_CALL_IS_TAIL : 0) |
                             (own.status & LUA53_CALL_IN_FINALIZER ? LUA_CALL_IN_FINALIZER : 0))};
    return true;
}

/* It has no flags. Whether a call is fresh shows in its caller; see lua51_enters_anew. */
SPECIALISED bool lua51_read_call(enum access access, const struct lua_stack *stack,
                                 uintptr_t address, struct lua_call *call)
{
    struct lua51_call own;
    struct lua_value function;
    uint8_t is_c = true;
    if (address < stack->first_call || !runtime_read(access, &own, address, sizeof own) ||
        own.function < stack->slots || own.function >= stack->slots_end ||
        !runtime_read(access, &function, own.function, sizeof function))
        return false;
    if (function.tag == LUA_TAG_FUNCTION)
        runtime_read(access, &is_c, function.value + offsetof(struct lua51_closure, is_c), 1);
    *call = (struct lua_call){.function = own.function,
                              .previous = address == stack->first_call ? 0 : address - sizeof own,
                              .next_instruction = address == stack->call ? stack->next_instruction
                                                                         : own.next_instruction,
                              .status = is_c             ? LUA_CALL_IS_C
                                        : own.tail_calls ? LUA_CALL_IS_TAIL
                                                         : 0};
    return true;
}

SPECIALISED bool lua_read_call(enum access access, enum lua_version version,
                               const struct lua_stack *stack, uintptr_t address,
                               struct lua_call *call)
{
    return version == LUA_5_4   ? runtime_read(access, call, address, sizeof *call)
           : version == LUA_5_3 ? lua53_read_call(access, address, call)
                                : lua51_read_call(access, stack, address, call);
}

/* Whether a Lua function has called by another instruction than a call, as for a metamethod. */
SPECIALISED bool lua51_enters_anew(enum access access, const struct lua_call *caller)
{
    uint32_t instruction = 0;
    runtime_read(access, &instruction, caller->next_instruction - sizeof instruction,
                 sizeof instruction);
    instruction &= LUA51_OPCODE_MASK;
    return instruction != LUA51_OPCODE_CALL && instruction != LUA51_OPCODE_TAIL_CALL;
}

/* A function's prototype, or its C function; or 0 if it is not the kind that its call says. */
SPECIALISED uintptr_t lua_function_body(enum access access, enum lua_version version,
                                        const struct lua_call *call)
{
    struct lua_value function;
    if (!runtime_read(access, &function, call->function, sizeof function))
        return 0;
    if (version == LUA_5_1)
        return function.tag == LUA_TAG_FUNCTION
                   ? runtime_word(access, function.value + offsetof(struct lua51_closure, body))
                   : 0;
    if (call->status & LUA_CALL_IS_C && !(function.tag & LUA_TAG_COLLECTABLE))
        return function.value;
    return call->status & LUA_CALL_IS_C || function.tag == LUA_TAG_LUA_CLOSURE
               ? runtime_word(access, function.value + LUA_CLOSURE_BODY)
               : 0;
}
