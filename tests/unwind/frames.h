/* Frames of kinds that a compiler cannot be relied on to make. Each calls `next`. */
#pragma once

#include <stdint.h>

typedef void frame_callback(void);

/* Its CFA is in a callee-saved register other than the frame pointer. */
void frame_based_on_saved_register(frame_callback *next);

/* It aligns the stack, and its CFA is an expression that reads memory. */
void frame_realigned(frame_callback *next);

/* It leaves junk in the frame pointer. */
void frame_clobbering_fp(frame_callback *next);

/* Its CFI has a rule for a vector register, and gives the stack pointer as DW_CFA_val_offset. */
void frame_with_rare_rules(frame_callback *next);

/* Its CFI has a DEX1 marker, which yields `dex_pc` from a callee-saved register. */
void frame_with_dex_pc(frame_callback *next, uintptr_t dex_pc);

/* No CFI; one keeps a frame pointer, and the other zeroes it. */
void frame_with_only_fp(frame_callback *next);
void frame_with_nothing(frame_callback *next);

/* It has CFI and leaves the frame pointer alone, and calls `next` through frame_with_only_fp. */
void frame_without_record(frame_callback *next);

/* Its CFI says that the return address is the word that holds `value`. */
void frame_returning_to(frame_callback *next, uintptr_t value);

/* It runs `next` on the stack that ends at `top`, and its CFI does not say so. */
void frame_hiding_switch(frame_callback *next, void *top);

/* Its CFI copies a register that does not exist. */
void frame_with_damaged_cfi(frame_callback *next);

/* Code to copy: it calls `next` from a frame with a frame pointer. */
extern const char stub_start[], stub_end[];
