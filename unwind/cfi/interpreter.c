/* Tier 3: libunwind interprets a frame's CFI, through an address space whose accessors are ours. */
#include "interpreter.h"

#include "row_program.h"
#include "unwind/space/space.h"

#include <libunwind.h>

/* Exported, for those who write a find_proc_info, but in no public header. */
int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t space, unw_word_t ip, unw_dyn_info_t *table,
                                       unw_proc_info_t *info, int need_unwind_info, void *argument);

/* To learn a rule, a step is taken in a made-up machine, where the result shows its own origin: the
 * registers lie far apart, and each word of memory holds its address with one bit flipped. The
 * pointers are odd, so a rule that aligns one cannot pass for an addition. */
#define TAGGED_SP UINT64_C(0x1100000000000777)
#define TAGGED_FP UINT64_C(0x2200000000000777)
#define TAGGED_LINK UINT64_C(0x3300000000000777)
#define MEMORY_TAG UINT64_C(0x4000000000000000)

/* What the accessors work on. */
struct machine {
    uintptr_t address;
    const struct registers *registers;
    struct stack_reader *stack; /* null in the made-up machine */
    enum step_outcome failure;  /* why an accessor last refused */
    int last_register_read;
    unw_cursor_t cursor;
};

static unw_addr_space_t address_space;
static struct row_program program;

static int find_proc_info(unw_addr_space_t space, unw_word_t ip, unw_proc_info_t *info,
                          int need_unwind_info, void *machine)
{
    unw_dyn_info_t table = {
        .start_ip = ip,
        .end_ip = ip + 1,
        .format = UNW_INFO_FORMAT_IP_OFFSET,
        .u.rti = {.segbase = (unw_word_t)&program,
                  .table_data = (unw_word_t)&program.search_table,
                  .table_len = sizeof program.search_table / sizeof(unw_word_t)},
    };
    return UNW_OBJ(dwarf_search_unwind_table)(space, ip, &table, info, need_unwind_info, machine);
}

static void put_unwind_info(unw_addr_space_t space, unw_proc_info_t *info, void *machine)
{
    (void)space, (void)info, (void)machine;
}

static int get_dynamic_list(unw_addr_space_t space, unw_word_t *list, void *machine)
{
    (void)space, (void)list, (void)machine;
    return -UNW_ENOINFO;
}

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                         void *argument)
{
    (void)space, (void)write;
    struct machine *machine = argument;
    if (address - (uintptr_t)&program <= sizeof program - sizeof *value) {
        memcpy(value, (const void *)address, sizeof *value);
    } else if (address & ROW_VALUE_BIT) {
        *value = address ^ ROW_VALUE_BIT;
    } else if (!machine->stack) {
        *value = address ^ MEMORY_TAG;
    } else if (!stack_reader_read(machine->stack, address, value)) {
        machine->failure = STEP_UNREADABLE;
        return -UNW_EINVAL;
    }
    return 0;
}

static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value,
                           int write, void *argument)
{
    (void)space, (void)write;
    struct machine *machine = argument;
    machine->last_register_read = number;
    if (number < 0 || number >= REGISTER_COUNT ||
        !registers_know(machine->registers, (unsigned)number)) {
        machine->failure = STEP_NEEDS_REGISTER;
        return -UNW_EBADREG;
    }
    *value = number == REGISTER_PC ? machine->address : machine->registers->value[number];
    return 0;
}

bool interpreter_start(void)
{
    if (address_space)
        return true;
    unw_accessors_t accessors = {.find_proc_info = find_proc_info,
                                 .put_unwind_info = put_unwind_info,
                                 .get_dyn_info_list_addr = get_dynamic_list,
                                 .access_mem = access_memory,
                                 .access_reg = access_register};
    address_space = unw_create_addr_space(&accessors, 0);
    /* libunwind caches by address, so its entries would outlive unloaded code. */
    return address_space && unw_set_caching_policy(address_space, UNW_CACHE_NONE) == 0;
}

enum column_state {
    COLUMN_UNCHANGED,
    COLUMN_CHANGED,
    COLUMN_FAILED
};

/* A register's value in the caller. libunwind reads the callee's when no rule changes it. */
static enum column_state read_column(struct machine *machine, int column, uintptr_t *value)
{
    machine->last_register_read = NO_COLUMN;
    int result = unw_get_reg(&machine->cursor, column, value);
    if (machine->last_register_read == column)
        return COLUMN_UNCHANGED;
    return result == 0 ? COLUMN_CHANGED : COLUMN_FAILED;
}

static int apply_row(void *cursor, void *row, size_t size, unw_word_t start, unw_word_t end)
{
    (void)size, (void)start, (void)end;
    return unw_apply_reg_state(cursor, row);
}

/* Runs the program, and gives the caller's pc and stack pointer. It has one row. unw_step would
 * apply that too, but on some processors it guesses when the row fails, and reports success. */
static enum step_outcome run(struct machine *machine, uintptr_t *pc, uintptr_t *sp)
{
    machine->failure = STEP_DAMAGED;
    if (unw_init_remote(&machine->cursor, address_space, machine) != 0)
        return STEP_DAMAGED;
    int result = unw_reg_states_iterate(&machine->cursor, apply_row, &machine->cursor);
    if (result <= 0)
        return result == 0 ? STEP_OUTERMOST : machine->failure;

    unw_get_reg(&machine->cursor, UNW_REG_IP, pc);
    enum column_state sp_rule =
        program.has_sp_rule ? read_column(machine, REGISTER_SPARE, sp) : COLUMN_UNCHANGED;
    if (sp_rule == COLUMN_UNCHANGED)
        unw_get_reg(&machine->cursor, UNW_REG_SP, sp);
    *sp += program.bytes_left_out;
    return sp_rule == COLUMN_FAILED ? machine->failure : STEP_TAKEN;
}

static void read_dex_pc(struct machine *machine, struct step *step)
{
    uintptr_t value;
    if (program.dex_pc_column != NO_COLUMN &&
        read_column(machine, program.dex_pc_column, &value) == COLUMN_CHANGED)
        step->dex_pc = value;
}

/* Where the return address has a column of its own, CFI may restore the link register too. */
static bool read_link(struct machine *machine, uintptr_t *link)
{
    return HAS_LINK_REGISTER &&
           read_column(machine, REGISTER_SPARE_FOR_LINK, link) == COLUMN_CHANGED;
}

void interpreter_step(const struct fde *fde, struct step *step)
{
    struct machine machine = {
        .address = step->address, .registers = step->registers, .stack = step->stack};
    uintptr_t pc, sp, link;
    step->outcome =
        row_program_build(&program, fde, step->address) ? run(&machine, &pc, &sp) : STEP_DAMAGED;
    if (step->outcome != STEP_TAKEN)
        return;
    read_dex_pc(&machine, step);
    step->was_signal_frame = program.is_signal_frame;

    struct registers caller = {0};
    uint64_t kept = program.is_signal_frame ? REGISTERS_ALL : REGISTERS_CALLEE_SAVED;
    for (unsigned number = 0; number < REGISTER_COUNT; number++) {
        uintptr_t value;
        if (kept >> number & 1 && number != REGISTER_SPARE && number != REGISTER_SPARE_FOR_LINK &&
            number != REGISTER_LINK && unw_get_reg(&machine.cursor, (int)number, &value) == 0)
            registers_set(&caller, number, value);
    }
    if (read_link(&machine, &link))
        registers_set(&caller, REGISTER_LINK, link);
    registers_set(&caller, REGISTER_PC, space_code_address(pc));
    registers_set(&caller, REGISTER_SP, sp);
    *step->registers = caller;
}

/* Whether the frame has no dex pc, or one that `dex_pointer` can locate. */
static bool learn_dex_pc(struct machine *machine, int32_t *dex_pointer)
{
    uintptr_t value;
    if (program.dex_pc_column == NO_COLUMN ||
        read_column(machine, program.dex_pc_column, &value) == COLUMN_UNCHANGED)
        return true;
    if (dex_pointer)
        *dex_pointer = program.dex_pointer;
    return dex_pointer && *dex_pointer != NO_DEX_POINTER;
}

/* Reads the kind and the sizes off the made-up machine's result. */
static bool learn_shape(struct rule *rule, uintptr_t pc, uintptr_t cfa)
{
    if (HAS_LINK_REGISTER && pc == TAGGED_LINK) {
        rule->kind = RULE_LEAF;
        return rule_set_sizes(rule, cfa - TAGGED_SP, 0);
    }
    uintptr_t gap = cfa - sizeof pc - (pc ^ MEMORY_TAG);
    bool is_from_sp = cfa < TAGGED_FP;
    rule->kind = is_from_sp ? RULE_FROM_SP : RULE_FROM_FP;
    return rule_set_sizes(rule, cfa - (is_from_sp ? TAGGED_SP : TAGGED_FP), gap) &&
           rule_gap(*rule) < rule_offset(*rule);
}

static struct rule learn_from_program(uintptr_t address, int32_t *dex_pointer)
{
    struct registers tags = {0};
    registers_set(&tags, REGISTER_LINK, TAGGED_LINK);
    registers_set(&tags, REGISTER_PC, address);
    registers_set(&tags, REGISTER_SP, TAGGED_SP);
    registers_set(&tags, REGISTER_FP, TAGGED_FP);
    struct machine machine = {.address = address, .registers = &tags};
    const struct rule general = {.kind = RULE_GENERAL};

    uintptr_t pc = 0, cfa = 0, value = 0;
    enum step_outcome outcome = run(&machine, &pc, &cfa);
    if (outcome == STEP_OUTERMOST || outcome == STEP_DAMAGED)
        return (struct rule){.kind = outcome == STEP_OUTERMOST ? RULE_OUTERMOST : RULE_DAMAGED};
    struct rule rule = {0};
    if (outcome != STEP_TAKEN || program.is_signal_frame || program.reads_constant ||
        !learn_shape(&rule, pc, cfa) || read_link(&machine, &value) ||
        !learn_dex_pc(&machine, dex_pointer))
        return general;

    enum column_state fp = read_column(&machine, REGISTER_FP, &value);
    if (fp == COLUMN_UNCHANGED)
        return rule;
    uintptr_t slot = value ^ MEMORY_TAG;
    rule.fp_word = (cfa - rule_gap(rule) - slot) / sizeof slot & 0x3f;
    bool fits =
        rule.fp_word && rule.fp_word <= RULE_DEEPEST_FP_WORD && rule_fp_slot(rule, cfa) == slot;
    return fp == COLUMN_CHANGED && rule_is_simple(rule) && fits ? rule : general;
}

struct rule interpreter_learn(const struct fde *fde, uintptr_t address)
{
    /* Most functions begin in one of a few hundred ways, so libunwind need see each only once. */
    enum {
        LESSONS = 1024
    };
    static struct lesson {
        uint64_t hash;
        struct rule rule;
    } lessons[LESSONS];

    if (!row_program_build(&program, fde, address))
        return (struct rule){.kind = RULE_DAMAGED};
    struct lesson *lesson = &lessons[program.hash % LESSONS];
    if (!program.hash || lesson->hash != program.hash)
        *lesson = (struct lesson){program.hash, learn_from_program(address, NULL)};
    return lesson->rule;
}

struct rule interpreter_learn_shortcut(const struct fde *fde, uintptr_t address,
                                       int32_t *dex_pointer)
{
    *dex_pointer = NO_DEX_POINTER;
    struct rule rule = interpreter_learn(fde, address);
    if (rule.kind == RULE_GENERAL && program.dex_pc_column != NO_COLUMN)
        rule = learn_from_program(address, dex_pointer);
    if (!rule_is_simple(rule))
        rule.kind = RULE_GENERAL;
    return rule;
}
