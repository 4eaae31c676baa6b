/* The few instruction patterns that tell a walk something where CFI does not. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    CODE_WINDOW_SIDE = 20
};

/* The code on both sides of a pc. Bytes that could not be read are zero. */
struct code_window {
    uintptr_t pc;
    uint8_t bytes[2 * CODE_WINDOW_SIDE];
};

/* Reads within [low, high), which must be readable. */
struct code_window code_window_within(uintptr_t pc, uintptr_t low, uintptr_t high);

/* Reads at any address, at the cost of a system call. */
struct code_window code_window_probed(uintptr_t pc);

/* Whether a call instruction ends at the pc. */
bool code_follows_call(const struct code_window *code);

/* Whether the byte before the pc can be the end of what linkers and assemblers put between
 * functions. */
bool code_follows_padding(const struct code_window *code);

/* Whether the pc is a signal handler's return address. Where that code has no CFI, it is also true
 * one byte past the start of each of its instructions. */
bool code_is_sigreturn(const struct code_window *code);

/* At the edges of a function that keeps a frame pointer, and in the linker's stubs, that pointer is
 * still the caller's. Returns how many bytes have been pushed there since the call, or -1 anywhere
 * else. */
int code_bytes_pushed(const struct code_window *code);

/* Whether the function at `start` has surely pointed the frame pointer at its own frame record when
 * it makes the call that ends at `pc`. Only a processor with a link register has to tell. */
bool code_sets_frame_pointer(uintptr_t start, uintptr_t pc);

/* Gives the value of a register that CFI may read, but that no code changes. */
bool code_constant_register(uint64_t number, uint16_t *value);
