/* Finds the caller of a frame that has no CFI, and checks the find as far as it can be checked. */
#include "guess.h"

#include "rule_cache.h"
#include "unwind/cfi/instructions.h"
#include "unwind/space/space.h"

/* A frame pointer further than this from the stack pointer is taken to hold something else. */
enum {
    LARGEST_GUESSED_FRAME = 1 << 20
};

enum {
    WORD = sizeof(uintptr_t)
};

/* Generated code may push its own return addresses, as HotSpot's interpreter does. */
static bool is_return_address(uintptr_t pc, struct rule *rule)
{
    *rule = rule_cache_find(pc);
    return rule->kind == RULE_GENERATED || rule->kind == RULE_SIGNAL || rule->kind == RULE_ENTRY ||
           rule->follows_call;
}

static bool read_code_address(struct stack_reader *stack, uintptr_t slot, uintptr_t *pc)
{
    if (!stack_reader_read(stack, slot, pc))
        return false;
    *pc = space_code_address(*pc);
    return true;
}

static bool read_record(struct stack_reader *stack, uintptr_t fp, uintptr_t *callers_fp,
                        uintptr_t *pc)
{
    return fp % WORD == 0 && stack_reader_read(stack, fp, callers_fp) &&
           read_code_address(stack, fp + WORD, pc);
}

bool guess_confirms(const struct registers *caller, struct stack_reader *stack, uintptr_t fp)
{
    uintptr_t callers_fp, pc;
    return read_record(stack, fp, &callers_fp, &pc) && pc == caller->value[REGISTER_PC] &&
           callers_fp == caller->value[REGISTER_FP] &&
           fp + RECORD_BYTES <= caller->value[REGISTER_SP];
}

/* With a link register, a frame's size does not follow from where its callee's record lies. But if
 * it has a record of its own, its rule tells how far that is from its stack pointer. The kernel
 * puts one at the top of a signal's frame, whose size is not known. */
static bool settle_sp(struct registers *registers, struct rule rule)
{
    if (rule.kind != RULE_FROM_SP || !rule.sets_fp || !registers_know(registers, REGISTER_FP))
        return rule.kind == RULE_FROM_FP;
    uintptr_t sp =
        registers->value[REGISTER_FP] + RECORD_BYTES + rule_gap(rule) - rule_offset(rule);
    if (sp - registers->value[REGISTER_SP] > LARGEST_GUESSED_FRAME)
        return false;
    registers->value[REGISTER_SP] = sp;
    return true;
}

static enum step_outcome follow_frame_pointer(struct registers *registers,
                                              struct stack_reader *stack, bool *sp_is_guessed)
{
    if (!registers_know(registers, REGISTER_FP))
        return STEP_NEEDS_REGISTER;
    uintptr_t fp = registers->value[REGISTER_FP], callers_fp, pc;
    struct rule rule;
    if (fp - registers->value[REGISTER_SP] > LARGEST_GUESSED_FRAME ||
        !read_record(stack, fp, &callers_fp, &pc) || !is_return_address(pc, &rule))
        return STEP_NO_CFI;
    registers_return_to(registers, pc, fp + RECORD_BYTES);
    registers->value[REGISTER_FP] = callers_fp;
    *sp_is_guessed = HAS_LINK_REGISTER && !settle_sp(registers, rule);
    return STEP_TAKEN;
}

/* A stack is littered with old return addresses, so a second one must lie where the first one's
 * rule says. */
static bool rule_leads_on(const struct registers *registers, struct stack_reader *stack,
                          struct rule rule, uintptr_t sp)
{
    if (!rule_is_simple(rule))
        return false;
    if (rule.kind == RULE_FROM_FP && !registers_know(registers, REGISTER_FP))
        return false;
    uintptr_t base = rule.kind == RULE_FROM_FP ? registers->value[REGISTER_FP] : sp, pc;
    return read_code_address(stack, rule_return_slot(rule, rule_cfa(rule, base)), &pc) &&
           is_return_address(pc, &rule);
}

/* Leaves a function that has pushed so many bytes, and has not changed the frame pointer. */
static bool return_past(struct registers *registers, struct stack_reader *stack, unsigned pushed,
                        bool is_certain)
{
    uintptr_t sp = registers->value[REGISTER_SP] + pushed, pc;
    if (HAS_LINK_REGISTER) {
        if (!registers_know(registers, REGISTER_LINK))
            return false;
        pc = space_code_address(registers->value[REGISTER_LINK]);
    } else {
        if (!stack_reader_read(stack, sp, &pc))
            return false;
        sp += WORD;
    }
    struct rule rule;
    if (!is_return_address(pc, &rule) ||
        (!is_certain && !rule_leads_on(registers, stack, rule, sp)))
        return false;
    registers_return_to(registers, pc, sp);
    return true;
}

/* After a call, the link register points into the function itself. So while it points into code
 * that has CFI, it is the return address. If a frame record holds that too, the record serves. */
static bool return_by_link(struct registers *registers, struct stack_reader *stack,
                           bool *sp_is_guessed)
{
    if (!registers_know(registers, REGISTER_LINK) || !registers_know(registers, REGISTER_FP))
        return false;
    uintptr_t pc = space_code_address(registers->value[REGISTER_LINK]), callers_fp, saved_pc;
    struct rule rule;
    if (!is_return_address(pc, &rule) || !rule_is_simple(rule) ||
        (read_record(stack, registers->value[REGISTER_FP], &callers_fp, &saved_pc) &&
         saved_pc == pc))
        return false;
    registers_return_to(registers, pc, registers->value[REGISTER_SP]);
    *sp_is_guessed = !settle_sp(registers, rule);
    return true;
}

/* An interrupted function may have no frame yet, or none at all. The toolchain's own stubs (_init,
 * frame_dummy, some linkers' PLTs) have no CFI, and without a link register push one word at most.
 */
static bool leave_frameless(struct registers *registers, struct stack_reader *stack,
                            struct rule rule, bool *sp_is_guessed)
{
    struct code_window code = code_window_probed(registers->value[REGISTER_PC]);
    int pushed = rule.kind == RULE_NOT_CODE ? 0 : code_bytes_pushed(&code);
    if (pushed >= 0)
        return return_past(registers, stack, (unsigned)pushed, true);
    if (HAS_LINK_REGISTER)
        return return_by_link(registers, stack, sp_is_guessed);
    if (rule.kind == RULE_GENERATED ||
        (registers_know(registers, REGISTER_FP) &&
         registers->value[REGISTER_FP] == registers->value[REGISTER_SP]))
        return false;
    return return_past(registers, stack, 0, false) || return_past(registers, stack, WORD, false);
}

enum step_outcome guess_caller(struct registers *registers, struct stack_reader *stack,
                               const struct shake_frame *frame, struct rule rule,
                               bool *sp_is_guessed)
{
    if (frame->flags & SHAKE_FRAME_EXACT_PC &&
        leave_frameless(registers, stack, rule, sp_is_guessed))
        return STEP_TAKEN;
    return follow_frame_pointer(registers, stack, sp_is_guessed);
}
