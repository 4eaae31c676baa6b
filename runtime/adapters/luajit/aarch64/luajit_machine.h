/* How LuaJIT's interpreter uses the processor. */
#pragma once

#include <stdint.h>

/* DWARF's numbers. */
enum {
    LUAJIT_BASE_REGISTER = 19,
    LUAJIT_INSTRUCTION_REGISTER = 21,
    LUAJIT_SAVED_BASE_REGISTER = LUAJIT_BASE_REGISTER, /* a helper keeps it */
};

/* The native frame of an entry into the VM, as it has been since September 2021. */
struct luajit_entry {
    uintptr_t outer, next_instruction, thread;
    uint32_t unread[4];
    /* If negative, it has no Lua frame, and this is minus an offset in the stack. */
    int32_t results;
};
