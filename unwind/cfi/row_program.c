/* Rewrites the part of a frame entry that leads up to one address. */
#include "row_program.h"

#include "rule.h"
#include "unwind/base/registers.h"

#include <dwarf.h>
#include <xxhash.h>

enum {
    HIGH_OPCODE = 0xc0,
    LOW_OPERAND = 0x3f,
    MOST_REMEMBERED_STATES = 64, /* compilers nest two */
};

/* The operands of the instructions that set rules: `c`, the column; `r`, a register that is read;
 * `n`, a LEB128 number; `e`, an expression. Null for the rest. */
static const char *const operands_of[LOW_OPERAND + 1] = {
    [DW_CFA_offset_extended] = "cn",    [DW_CFA_restore_extended] = "c",
    [DW_CFA_undefined] = "c",           [DW_CFA_same_value] = "c",
    [DW_CFA_register] = "cr",           [DW_CFA_def_cfa] = "rn",
    [DW_CFA_def_cfa_register] = "r",    [DW_CFA_def_cfa_offset] = "n",
    [DW_CFA_def_cfa_expression] = "e",  [DW_CFA_expression] = "ce",
    [DW_CFA_offset_extended_sf] = "cn", [DW_CFA_def_cfa_sf] = "rn",
    [DW_CFA_def_cfa_offset_sf] = "n",   [DW_CFA_val_offset] = "cn",
    [DW_CFA_val_offset_sf] = "cn",      [DW_CFA_val_expression] = "ce",
    [DW_CFA_GNU_args_size] = "n",       [DW_CFA_GNU_negative_offset_extended] = "cn",
};

struct builder {
    struct row_program *program;
    const struct fde *fde;
    uintptr_t location, address;
    size_t *remembered, remembered_count; /* the program's size at each DW_CFA_remember_state */
    bool has_expression;
    bool failed;
};

static void put(struct builder *builder, const void *bytes, size_t size)
{
    struct row_program *program = builder->program;
    if (size > ROW_PROGRAM_BYTES - program->size) {
        builder->failed = true;
        return;
    }
    memcpy(program->bytes + program->size, bytes, size);
    program->size += size;
}

#define PUT_BYTES(builder, ...)                                                                    \
    put(builder, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static void put_number(struct builder *builder, uint64_t number, size_t size)
{
    put(builder, &number, size);
}

/* Passes over one operation's operands. Fails on those that compilers and assembly authors do not
 * put in CFI: divisions, branches (so an expression ends), and registers that libunwind lacks. */
static void check_operation(struct cursor *code, uint8_t operation)
{
    if (operation >= DW_OP_const1u && operation <= DW_OP_const8s) {
        cursor_take(code, 1U << (operation - DW_OP_const1u) / 2);
    } else if (operation == DW_OP_bregx) {
        if (cursor_leb(code, false) >= REGISTER_COUNT)
            cursor_fail(code);
        cursor_leb(code, true);
    } else if (operation == DW_OP_constu || operation == DW_OP_consts ||
               operation == DW_OP_plus_uconst ||
               (operation >= DW_OP_breg0 && operation < DW_OP_breg0 + REGISTER_COUNT)) {
        cursor_leb(code, false);
    } else if (operation == DW_OP_pick || operation == DW_OP_deref_size) {
        cursor_byte(code);
    } else if (operation != DW_OP_deref && operation != DW_OP_nop &&
               (operation < DW_OP_dup || operation >= DW_OP_reg0 + REGISTER_COUNT ||
                operation == DW_OP_div || operation == DW_OP_mod || operation == DW_OP_bra ||
                operation == DW_OP_skip)) {
        cursor_fail(code);
    }
}

static bool expression_is_safe(struct cursor code)
{
    while (cursor_left(&code))
        check_operation(&code, cursor_byte(&code));
    return !code.failed;
}

static int32_t dex_pointer_of(struct cursor code)
{
    bool is_from_sp = cursor_byte(&code) == DW_OP_breg0 + REGISTER_SP;
    uint64_t offset = cursor_leb(&code, true);
    bool follows_twice =
        cursor_left(&code) == 2 && code.at[0] == DW_OP_deref && code.at[1] == DW_OP_deref;
    return is_from_sp && follows_twice && offset <= INT32_MAX ? (int32_t)offset : NO_DEX_POINTER;
}

/* Of several markers, only libunwind knows which one holds. */
static void note_dex_marker(struct row_program *program, int column, struct cursor code)
{
    static const uint8_t marker[] = {DW_OP_const4u, 'D', 'E', 'X', '1', DW_OP_drop};
    if (cursor_left(&code) <= sizeof marker || memcmp(code.at, marker, sizeof marker) != 0)
        return;
    cursor_take(&code, sizeof marker);
    program->dex_pointer =
        program->dex_pc_column == NO_COLUMN ? dex_pointer_of(code) : NO_DEX_POINTER;
    program->dex_pc_column = column;
}

/* Where libunwind is to keep a column's rule, or NO_COLUMN if the rule is of no use. */
static int column_for(struct builder *builder, uint8_t opcode, uint64_t column)
{
    if (column == builder->fde->return_column)
        return REGISTER_PC;
    /* libunwind 1.6 would take an undefined frame pointer for the end of the stack. */
    if (column >= REGISTER_PC || column == REGISTER_SPARE || opcode == DW_CFA_undefined)
        return NO_COLUMN;
    builder->program->has_sp_rule |= column == REGISTER_SP;
    return column == REGISTER_SP ? REGISTER_SPARE : (int)column;
}

/* libunwind has no DW_CFA_val_offset, so it gets the expression CFA + n * data_alignment. */
static void put_value_offset(struct builder *builder, uint8_t opcode, int column,
                             struct cursor operand)
{
    uint64_t factor = cursor_leb(&operand, opcode == DW_CFA_val_offset_sf);
    PUT_BYTES(builder, DW_CFA_val_expression, (uint8_t)column, 10, DW_OP_const8u);
    put_number(builder, factor * (uint64_t)builder->fde->data_alignment, 8);
    PUT_BYTES(builder, DW_OP_plus);
}

/* Copies an instruction whose column, if it has one, has been read. */
static void copy_rule(struct builder *builder, struct cursor *code, uint8_t opcode, uint64_t column)
{
    const char *operands = operands_of[opcode];
    bool has_column = *operands == 'c';
    int kept_column = has_column ? column_for(builder, opcode, column) : 0;
    bool is_safe = true;

    struct cursor rest = *code, expression = {0};
    for (operands += has_column; *operands; operands++) {
        uint64_t number = cursor_leb(code, false);
        if (*operands == 'e')
            expression = cursor_take(code, number);
        is_safe &= *operands == 'r' ? number < REGISTER_COUNT : expression_is_safe(expression);
    }
    rest.end = code->at;
    if (kept_column == NO_COLUMN || code->failed)
        return;
    builder->failed |= !is_safe;
    builder->has_expression |= expression.at != NULL;

    if (opcode == DW_CFA_val_offset || opcode == DW_CFA_val_offset_sf) {
        put_value_offset(builder, opcode, kept_column, rest);
        return;
    }
    if (opcode == DW_CFA_val_expression)
        note_dex_marker(builder->program, kept_column, expression);
    put(builder, (const uint8_t[]){opcode, (uint8_t)kept_column}, has_column ? 2 : 1);
    put(builder, rest.at, cursor_left(&rest));
}

static void remember_state(struct builder *builder)
{
    if (builder->remembered_count < MOST_REMEMBERED_STATES)
        builder->remembered[builder->remembered_count++] = builder->program->size;
    else
        builder->failed = true;
}

/* What came since is undone, so it is cut out. That leaves most rows as their prologue left them,
 * however many epilogues came before. */
static void restore_state(struct builder *builder)
{
    if (builder->remembered_count)
        builder->program->size = builder->remembered[--builder->remembered_count];
    else
        builder->failed = true;
}

/* Copies instructions until they move past the address. The moves themselves are left out. */
static void copy_instructions(struct builder *builder, struct cursor code)
{
    builder->remembered_count = 0;
    while (cursor_left(&code) && builder->location <= builder->address && !builder->failed) {
        uint8_t opcode = cursor_byte(&code), operand = opcode & LOW_OPERAND;
        uint64_t advance = 0;
        if ((opcode & HIGH_OPCODE) == DW_CFA_advance_loc)
            advance = operand;
        else if ((opcode & HIGH_OPCODE) == DW_CFA_offset)
            copy_rule(builder, &code, DW_CFA_offset_extended, operand);
        else if ((opcode & HIGH_OPCODE) == DW_CFA_restore)
            copy_rule(builder, &code, DW_CFA_restore_extended, operand);
        else if (opcode >= DW_CFA_advance_loc1 && opcode <= DW_CFA_advance_loc4)
            advance = cursor_unsigned(&code, 1U << (opcode - DW_CFA_advance_loc1));
        else if (opcode == DW_CFA_remember_state)
            remember_state(builder);
        else if (opcode == DW_CFA_restore_state)
            restore_state(builder);
        else if (operands_of[opcode])
            copy_rule(builder, &code, opcode,
                      *operands_of[opcode] == 'c' ? cursor_leb(&code, false) : 0);
        else if (opcode != DW_CFA_nop)
            builder->failed = true;
        builder->location += advance * builder->fde->code_alignment;
    }
    builder->failed |= code.failed;
}

/* Fills in the length of the entry that starts at `start`. */
static void end_entry(struct builder *builder, size_t start)
{
    uint32_t length = (uint32_t)(builder->program->size - start - sizeof length);
    if (!builder->failed)
        memcpy(builder->program->bytes + start, &length, sizeof length);
}

bool row_program_build(struct row_program *program, const struct fde *fde, uintptr_t address)
{
    enum {
        ONE_BYTE_SLEB = 64,
        CIE_VERSION = 1
    };
    if (fde->data_alignment < -ONE_BYTE_SLEB || fde->data_alignment >= ONE_BYTE_SLEB)
        return false;
    program->size = 0;
    program->is_signal_frame = fde->is_signal_frame;
    program->has_sp_rule = false;
    program->dex_pc_column = NO_COLUMN;
    size_t remembered[MOST_REMEMBERED_STATES];
    struct builder builder = {.program = program,
                              .fde = fde,
                              .location = fde->start,
                              .address = address,
                              .remembered = remembered};

    put_number(&builder, 0, 8); /* length and id */
    PUT_BYTES(&builder, CIE_VERSION, '\0', 1, (uint8_t)(fde->data_alignment & 0x7f), REGISTER_PC);
    copy_instructions(&builder, fde->initial_instructions);
    end_entry(&builder, 0);

    size_t start = program->size;
    put_number(&builder, 0, 4);
    put_number(&builder, program->size, 4); /* back to the CIE */
    size_t address_offset = program->size;
    put_number(&builder, 0, 8);
    put_number(&builder, 1, 8);
    copy_instructions(&builder, fde->instructions);
    end_entry(&builder, start);
    if (builder.failed)
        return false;

    program->hash = builder.has_expression || fde->is_signal_frame
                        ? 0
                        : XXH3_64bits(program->bytes, program->size);
    memcpy(program->bytes + address_offset, &address, sizeof address);
    program->search_table.start = 0;
    program->search_table.fde = (int32_t)(offsetof(struct row_program, bytes) + start);
    return true;
}
