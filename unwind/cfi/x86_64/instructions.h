/* The few instruction patterns that tell a walk something where CFI does not. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    CODE_WINDOW_SIDE = 12
};

/* The code on both sides of a pc. Bytes that could not be read are zero. */
struct code_window {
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

/* Whether the pc is a signal handler's return address. The stack pointer is then a ucontext_t. */
bool code_is_sigreturn(const struct code_window *code);

/* At the edges of a function that keeps a frame pointer, that pointer is still the caller's.
 * Returns how many words lie on top of the return address there, or -1 anywhere else. */
int code_words_above_return(const struct code_window *code);
