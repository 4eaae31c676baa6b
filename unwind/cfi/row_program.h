/* Rewrites the part of a frame entry that leads up to one address as a tiny .eh_frame of its own.
 * libunwind then sees one format whatever the source was, and nothing that it would mishandle:
 * it trusts register numbers, divides without a check, and refuses rules for vector registers. */
#pragma once

#include "frame_table.h"

enum {
    ROW_PROGRAM_BYTES = 1 << 16, /* some 10,000 changes of rule in one function */
    NO_COLUMN = -1,
};

/* libunwind's rules give a register's value only on some processors. So they are made to give the
 * value as an address, with this bit flipped. No address of a program has it, even with a tag. */
#define ROW_VALUE_BIT (UINT64_C(1) << 55)

struct row_program {
    /* .eh_frame_hdr's search table, with one row. Its offsets count from this structure. */
    _Alignas(8) struct {
        int32_t start, fde;
    } search_table;
    uint8_t bytes[ROW_PROGRAM_BYTES];
    size_t size;

    uint64_t hash; /* equal for programs that give the same rule; 0 if it may depend on the pc */
    size_t bytes_left_out; /* between the CFA and the caller's stack pointer */
    bool is_signal_frame;
    bool reads_constant; /* of the processor, which may differ between threads */
    bool has_sp_rule;    /* libunwind ignores it, so it is given to REGISTER_SPARE instead */
    int dex_pc_column;   /* the register that a DEX1 marker describes */
    int32_t dex_pointer; /* as in struct shortcut, if the marker has that form */
};

/* Returns false if the instructions are damaged or use something unknown. */
bool row_program_build(struct row_program *program, const struct fde *fde, uintptr_t address);
