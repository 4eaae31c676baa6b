/* Random frame tables, in every flavour, give back the rules that they were written from. Damaged
 * ones give some answer, and no fault. */
#include "unit.h"

#include "exercise.h"
#include "unwind/cfi/interpreter.h"

#include <dwarf.h>
#include <stdlib.h>
#include <sys/prctl.h>

enum {
    FUNCTIONS = 6,
    ROWS = 8,
    FIRST_ADDRESS = 0x400000,
    TABLE_ADDRESS = 0x500000,
    CASES = 400
};

struct model {
    bool is_debug_frame, is_64_bit, is_pc_relative;
    unsigned version;
    struct row {
        uintptr_t start, end;
        struct rule rule;
    } rows[FUNCTIONS][ROWS];
    uint8_t bytes[4096];
    size_t size;
};

static unsigned seed;

static unsigned draw(unsigned limit)
{
    return (unsigned)rand_r(&seed) % limit;
}

static void put(struct model *model, uint64_t number, size_t size)
{
    memcpy(model->bytes + model->size, &number, size);
    model->size += size;
}

static void put_uleb(struct model *model, uint64_t number)
{
    for (; number > 0x7f; number >>= 7)
        put(model, number | 0x80, 1);
    put(model, number, 1);
}

/* Returns where the entry's contents start, after its length. */
static size_t begin_entry(struct model *model)
{
    if (model->is_64_bit)
        put(model, UINT32_MAX, 4);
    put(model, 0, model->is_64_bit ? 8 : 4);
    return model->size;
}

static void end_entry(struct model *model, size_t start)
{
    for (unsigned padding = draw(4); padding > 0; padding--)
        put(model, DW_CFA_nop, 1);
    uint64_t length = model->size - start;
    size_t width = model->is_64_bit ? 8 : 4;
    memcpy(model->bytes + start - width, &length, width);
}

static void put_cie(struct model *model)
{
    size_t start = begin_entry(model);
    put(model, model->is_debug_frame ? UINT64_MAX : 0, model->is_64_bit ? 8 : 4);
    put(model, model->version, 1);
    if (model->is_pc_relative)
        put(model, 'z' | 'R' << 8, 2);
    put(model, 0, 1);
    if (model->version == 4)
        put(model, sizeof(uintptr_t), 2);
    put(model, 1 | 0x78 << 8 | REGISTER_LINK << 16, 3); /* alignments 1 and -8 */
    if (model->is_pc_relative)
        put(model, 1 | (DW_EH_PE_pcrel | DW_EH_PE_sdata4) << 8, 2);
    put(model, DW_CFA_def_cfa | REGISTER_SP << 8 | 8 << 16, 3);
    if (!HAS_LINK_REGISTER)
        put(model, (DW_CFA_offset | REGISTER_LINK) | 1 << 8, 2);
    end_entry(model, start);
}

static void put_saved(struct model *model, unsigned number, uintptr_t slot_from_cfa)
{
    put(model, DW_CFA_offset | number, 1);
    put_uleb(model, -slot_from_cfa / 8);
}

static void put_row(struct model *model, const struct row *row)
{
    put(model, DW_CFA_def_cfa, 1);
    put(model, row->rule.kind == RULE_FROM_FP ? REGISTER_FP : REGISTER_SP, 1);
    put_uleb(model, rule_offset(row->rule));
    if (HAS_LINK_REGISTER && draw(2))
        put(model, DW_CFA_AARCH64_negate_ra_state, 1);
    if (row->rule.kind == RULE_LEAF)
        put(model,
            draw(2) ? DW_CFA_same_value | REGISTER_LINK << 8 : DW_CFA_restore | REGISTER_LINK, 2);
    else if (HAS_LINK_REGISTER)
        put_saved(model, REGISTER_LINK, rule_return_slot(row->rule, 0));
    if (row->rule.fp_word)
        put_saved(model, REGISTER_FP, rule_fp_slot(row->rule, 0));
    else
        put(model, DW_CFA_restore | REGISTER_FP, 1);
    if (draw(2))
        put(model, DW_CFA_remember_state | DW_CFA_def_cfa_offset << 8 | DW_CFA_restore_state << 24,
            4);

    uint64_t length = row->end - row->start;
    if (length < 64)
        put(model, DW_CFA_advance_loc | length, 1);
    else
        put(model, DW_CFA_advance_loc2 | length << 8, 3);
}

static void put_fde(struct model *model, const struct row *rows)
{
    size_t start = begin_entry(model), width = model->is_pc_relative ? 4 : 8;
    put(model, model->is_debug_frame ? 0 : start, model->is_64_bit ? 8 : 4);
    put(model, rows->start - (model->is_pc_relative ? TABLE_ADDRESS + model->size : 0), width);
    put(model, rows[ROWS - 1].end - rows->start, width);
    if (model->is_pc_relative)
        put(model, 0, 1);
    for (int i = 0; i < ROWS; i++)
        put_row(model, &rows[i]);
    end_entry(model, start);
}

static struct rule invent_rule(void)
{
    unsigned words = 1 + draw((1U << draw(HAS_LINK_REGISTER ? 16 : 20)));
    struct rule rule = {.kind = draw(2) ? RULE_FROM_SP : RULE_FROM_FP,
                        .fp_word = draw(2) * (2 + draw(6))};
    if (HAS_LINK_REGISTER && draw(4) == 0) {
        rule = (struct rule){.kind = RULE_LEAF};
        words--;
    }
    size_t gap_words = HAS_LINK_REGISTER && rule_is_simple(rule) ? draw(words) : 0;
    assert_true(rule_set_sizes(&rule, words * sizeof(uintptr_t), gap_words * sizeof(uintptr_t)));
    return rule;
}

static void invent(struct model *model)
{
    static const unsigned versions[] = {1, 3, 4};
    *model = (struct model){draw(2), draw(4) == 0, draw(2), .version = versions[draw(3)]};
    uintptr_t address = FIRST_ADDRESS;
    for (int function = 0; function < FUNCTIONS; function++, address++) {
        for (struct row *row = model->rows[function]; row < model->rows[function] + ROWS; row++) {
            *row = (struct row){address, address + 1 + draw(200), invent_rule()};
            address = row->end;
        }
    }
    put_cie(model);
    for (int function = FUNCTIONS - 1; function >= 0; function--)
        put_fde(model, model->rows[function]);
}

static struct frame_table index_copy(const struct model *model)
{
    struct frame_table table = {.bytes = exact_copy(model->bytes, model->size),
                                .size = model->size,
                                .address = TABLE_ADDRESS,
                                .is_debug_frame = model->is_debug_frame};
    frame_table_index(&table, 0);
    return table;
}

static void release(struct frame_table *table)
{
    frame_table_free_index(table);
    free((void *)table->bytes);
}

static void tables_give_back_their_rules(void **state)
{
    for (unsigned number = 0; number < CASES; number++) {
        struct model model;
        struct fde fde;
        seed = number;
        invent(&model);
        struct frame_table table = index_copy(&model);
        for (int i = 0; i < FUNCTIONS * ROWS; i++) {
            const struct row *row = &model.rows[i / ROWS][i % ROWS];
            uintptr_t address = draw(2) ? row->start : row->end - 1;
            if (frame_table_find(&table, address, &fde) != LOOKUP_FOUND)
                fail_msg("seed %u: row %d is not found", number, i);
            struct rule rule = interpreter_learn(&fde, address);
            if (memcmp(&rule, &row->rule, sizeof rule) != 0)
                fail_msg("seed %u: row %d has another rule", number, i);
        }
        assert_int_equal(frame_table_find(&table, model.rows[0][ROWS - 1].end, &fde),
                         LOOKUP_ABSENT);
        release(&table);
    }
}

static void cut_table_says_that_it_is_damaged(void **state)
{
    for (unsigned number = 0; number < CASES; number++) {
        struct model model;
        struct fde fde;
        seed = number;
        invent(&model);
        model.size -= 1 + draw(20);
        struct frame_table table = index_copy(&model);
        assert_int_equal(frame_table_find(&table, FIRST_ADDRESS, &fde), LOOKUP_DAMAGED);
        assert_int_equal(frame_table_find(&table, model.rows[1][0].start, &fde), LOOKUP_FOUND);
        release(&table);
    }
}

static void scrambled_table_gives_only_entries_that_cover_the_address(void **state)
{
    needs_real_kernel("without process_vm_readv, ASan sees each read that wrong CFI asks for");
    for (unsigned number = 0; number < 5 * CASES; number++) {
        struct model model;
        struct fde fde;
        seed = number;
        invent(&model);
        for (int i = 0; i < 6; i++)
            model.bytes[draw((unsigned)model.size)] = (uint8_t)draw(256);
        struct frame_table table = index_copy(&model);
        for (int function = 0; function < FUNCTIONS; function++) {
            uintptr_t address = model.rows[function][0].start;
            if (frame_table_find(&table, address, &fde) == LOOKUP_FOUND) {
                assert_in_range(address, fde.start, fde.end - 1);
                exercise_fde(&fde);
            }
        }
        release(&table);
    }
}

/* The kernel knows the length too, in bytes. Where there is none, the register is not known. */
static void size_of_a_frame_may_depend_on_the_length_of_vectors(void **state)
{
    enum {
        GRANULES = 46
    };
    static const uint8_t rules[] = {DW_CFA_def_cfa_expression,
                                    10,
                                    DW_OP_breg0 + REGISTER_SP,
                                    0,
                                    DW_OP_bregx,
                                    GRANULES,
                                    0,
                                    DW_OP_lit8,
                                    DW_OP_mul,
                                    DW_OP_plus,
                                    DW_OP_plus_uconst,
                                    16,
                                    DW_CFA_offset | REGISTER_LINK,
                                    1};
    struct fde fde = {FIRST_ADDRESS,
                      FIRST_ADDRESS + 4,
                      1,
                      -8,
                      REGISTER_LINK,
                      .instructions = cursor_over(rules, sizeof rules)};
    uintptr_t stack[64] = {0};
    for (size_t i = 0; i < 64; i++)
        stack[i] = i + 1;
    struct registers registers = {0};
    registers_return_to(&registers, FIRST_ADDRESS, (uintptr_t)stack);
    struct stack_reader reader = {.low = (uintptr_t)stack, .high = (uintptr_t)(stack + 64)};
    struct step step = {.address = FIRST_ADDRESS, .registers = &registers, .stack = &reader};
    interpreter_step(&fde, &step);

    int length = prctl(PR_SVE_GET_VL);
    assert_int_equal(step.outcome, length < 0 ? STEP_DAMAGED : STEP_TAKEN);
    assert_int_equal(interpreter_learn(&fde, FIRST_ADDRESS).kind,
                     length < 0 ? RULE_DAMAGED : RULE_GENERAL);
    if (length >= 0)
        assert_int_equal(registers.value[REGISTER_PC], ((length & PR_SVE_VL_LEN_MASK) + 16) / 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables_give_back_their_rules),
        cmocka_unit_test(size_of_a_frame_may_depend_on_the_length_of_vectors),
        cmocka_unit_test(cut_table_says_that_it_is_damaged),
        cmocka_unit_test(scrambled_table_gives_only_entries_that_cover_the_address),
    };
    return interpreter_start() ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
