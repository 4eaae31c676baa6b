/* Rewrites the part of a frame entry that leads up to one address. */
#include "row_program.h"

#include "instructions.h"
#include "rule.h"

#include <dwarf.h>
#include <xxhash.h>

enum {
    HIGH_OPCODE = 0xc0,
    LOW_OPERAND = 0x3f,
    MOST_REMEMBERED_STATES = 64, /* compilers nest two */
    SHORT_REGISTERS = 32,        /* those that an operation's own number can name */
    /* These say whether the return address is signed. Every one is stripped, so they mean nothing.
     */
    CFA_NEGATE_RA_STATE_WITH_PC = 0x2c,
    CFA_NEGATE_RA_STATE = 0x2d,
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

/* libunwind takes the link register's number for the pc. */
static bool can_compute_with(uint64_t number)
{
    return number < REGISTER_COUNT && !(HAS_LINK_REGISTER && number == REGISTER_LINK);
}

static bool is_among_short(uint8_t operation, unsigned first)
{
    return operation - first < SHORT_REGISTERS;
}

/* Passes over one operation's operands. Fails on those that compilers and assembly authors do not
 * put in CFI: divisions, branches (so an expression ends), and registers that libunwind lacks. */
static bool pass_operation(struct cursor *code, uint8_t operation)
{
    if (operation >= DW_OP_const1u && operation <= DW_OP_const8s) {
        cursor_take(code, 1U << (operation - DW_OP_const1u) / 2);
    } else if (operation == DW_OP_bregx || is_among_short(operation, DW_OP_breg0)) {
        uint64_t number =
            operation == DW_OP_bregx ? cursor_leb(code, false) : operation - (unsigned)DW_OP_breg0;
        cursor_leb(code, true);
        return can_compute_with(number);
    } else if (operation == DW_OP_constu || operation == DW_OP_consts ||
               operation == DW_OP_plus_uconst) {
        cursor_leb(code, false);
    } else if (operation == DW_OP_pick || operation == DW_OP_deref_size) {
        cursor_byte(code);
    } else if (is_among_short(operation, DW_OP_reg0)) {
        return operation - DW_OP_reg0 < REGISTER_COUNT;
    } else {
        return operation == DW_OP_deref || operation == DW_OP_nop ||
               (operation >= DW_OP_dup && operation <= DW_OP_lit31 && operation != DW_OP_div &&
                operation != DW_OP_mod && operation != DW_OP_bra && operation != DW_OP_skip);
    }
    return true;
}

/* Writes a checked copy of the same size, in which the processor's constants are filled in. */
static void put_operations(struct builder *builder, struct cursor code)
{
    while (cursor_left(&code)) {
        const uint8_t *start = code.at;
        bool is_safe = pass_operation(&code, cursor_byte(&code)) && !code.failed;
        uint16_t constant;
        if (is_safe) {
            put(builder, start, (size_t)(code.at - start));
        } else if (!code.failed && code.at - start == 3 && start[0] == DW_OP_bregx && !start[2] &&
                   code_constant_register(start[1], &constant)) {
            PUT_BYTES(builder, DW_OP_const2u);
            put_number(builder, constant, sizeof constant);
            builder->program->reads_constant = true;
        } else {
            builder->failed = true;
            return;
        }
    }
}

static void put_expression(struct builder *builder, struct cursor code, bool is_value)
{
    enum {
        FLIP_BYTES = 10
    };
    size_t size = cursor_left(&code) + (is_value ? FLIP_BYTES : 0);
    for (; size > 0x7f; size >>= 7)
        PUT_BYTES(builder, (uint8_t)(size | 0x80));
    PUT_BYTES(builder, (uint8_t)size);
    put_operations(builder, code);
    if (is_value) {
        PUT_BYTES(builder, DW_OP_const8u);
        put_number(builder, ROW_VALUE_BIT, 8);
        PUT_BYTES(builder, DW_OP_xor);
    }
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
    if (column >= REGISTER_PC || column == REGISTER_SPARE || column == REGISTER_SPARE_FOR_LINK ||
        opcode == DW_CFA_undefined)
        return NO_COLUMN;
    if (column == REGISTER_LINK)
        return REGISTER_SPARE_FOR_LINK;
    builder->program->has_sp_rule |= column == REGISTER_SP;
    return column == REGISTER_SP ? REGISTER_SPARE : (int)column;
}

/* libunwind has no DW_CFA_val_offset, so it gets the expression CFA + n * data_alignment. */
static void put_value_offset(struct builder *builder, int column, uint64_t factor)
{
    uint8_t sum[] = {DW_OP_const8u, [9] = DW_OP_plus};
    uint64_t offset = factor * (uint64_t)builder->fde->data_alignment;
    memcpy(sum + 1, &offset, sizeof offset);
    PUT_BYTES(builder, DW_CFA_expression, (uint8_t)column);
    put_expression(builder, cursor_over(sum, sizeof sum), true);
}

/* For DW_CFA_register, libunwind may take what the other register holds in the caller. */
static void put_register_rule(struct builder *builder, int column, uint64_t number)
{
    builder->failed |= number >= REGISTER_COUNT;
    PUT_BYTES(builder, DW_CFA_expression, (uint8_t)column, 2, DW_OP_regx, (uint8_t)number);
}

/* Until a rule says otherwise, the return address is in the register that its column stands for. */
static void put_unsaved_return_address(struct builder *builder)
{
    if (builder->fde->return_column < REGISTER_PC)
        put_register_rule(builder, REGISTER_PC, builder->fde->return_column);
    else
        PUT_BYTES(builder, DW_CFA_same_value, REGISTER_PC);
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
        is_safe &= *operands != 'r' || can_compute_with(number);
    }
    rest.end = code->at;
    if (kept_column == NO_COLUMN || code->failed)
        return;

    if (opcode == DW_CFA_val_offset || opcode == DW_CFA_val_offset_sf) {
        put_value_offset(builder, kept_column, cursor_leb(&rest, opcode == DW_CFA_val_offset_sf));
    } else if (opcode == DW_CFA_register) {
        put_register_rule(builder, kept_column, cursor_leb(&rest, false));
    } else if (opcode == DW_CFA_same_value && kept_column == REGISTER_PC) {
        put_unsaved_return_address(builder);
    } else {
        bool is_value = opcode == DW_CFA_val_expression;
        if (is_value)
            note_dex_marker(builder->program, kept_column, expression);
        builder->failed |= !is_safe;
        builder->has_expression |= expression.at != NULL;
        put(builder, (const uint8_t[]){is_value ? DW_CFA_expression : opcode, (uint8_t)kept_column},
            has_column ? 2 : 1);
        if (expression.at)
            put_expression(builder, expression, is_value);
        else
            put(builder, rest.at, cursor_left(&rest));
    }
}

static bool changes_no_rule(uint8_t opcode)
{
    return opcode == DW_CFA_nop || (HAS_LINK_REGISTER && (opcode == CFA_NEGATE_RA_STATE ||
                                                          opcode == CFA_NEGATE_RA_STATE_WITH_PC));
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
        else if (!changes_no_rule(opcode))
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

/* The CFI of glibc's lazy binder for AArch64 leaves out the two words that the PLT has pushed. Its
 * first rule shows that: it puts the return address above the CFA. */
static size_t bytes_left_out(const struct fde *fde)
{
    struct cursor code = fde->instructions;
    uint8_t opcode = cursor_byte(&code);
    if ((opcode & HIGH_OPCODE) == DW_CFA_advance_loc)
        opcode = cursor_byte(&code);
    bool is_binder = opcode == DW_CFA_offset_extended_sf && cursor_byte(&code) == REGISTER_LINK &&
                     cursor_leb(&code, true) * (uint64_t)fde->data_alignment == sizeof(uintptr_t);
    return is_binder ? 2 * sizeof(uintptr_t) : 0;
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
    program->has_sp_rule = program->reads_constant = false;
    program->dex_pc_column = NO_COLUMN;
    program->bytes_left_out = HAS_LINK_REGISTER ? bytes_left_out(fde) : 0;
    size_t remembered[MOST_REMEMBERED_STATES];
    struct builder builder = {.program = program,
                              .fde = fde,
                              .location = fde->start,
                              .address = address,
                              .remembered = remembered};

    put_number(&builder, 0, 8); /* length and id */
    PUT_BYTES(&builder, CIE_VERSION, '\0', 1, (uint8_t)(fde->data_alignment & 0x7f), REGISTER_PC);
    put_unsaved_return_address(&builder);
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
                        : XXH3_64bits(program->bytes, program->size) + program->bytes_left_out;
    memcpy(program->bytes + address_offset, &address, sizeof address);
    program->search_table.start = 0;
    program->search_table.fde = (int32_t)(offsetof(struct row_program, bytes) + start);
    return true;
}
