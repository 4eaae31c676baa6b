/* How LuaJIT's interpreter uses the processor. */
#pragma once

#include <stdint.h>

/* DWARF's numbers. */
enum {
    LUAJIT_BASE_REGISTER = 1,        /* rdx */
    LUAJIT_INSTRUCTION_REGISTER = 3, /* rbx */
    LUAJIT_SAVED_BASE_REGISTER = 6,  /* rbp */
};

/* The native frame of an entry into the VM. */
struct luajit_entry {
    uint32_t unread[2];
    int32_t
        results; /* if negative, it has no Lua frame, and this is minus an offset in the stack */
    uintptr_t thread, next_instruction, outer;
};
