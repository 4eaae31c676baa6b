/* Finds the caller of a frame that has no CFI, and checks the find as far as it can be checked. */
#include "guess.h"

#include "instructions.h"
#include "rule_cache.h"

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

static void move_to(struct registers *registers, uintptr_t return_slot, uintptr_t pc)
{
    registers->known &= 1U << REGISTER_FP;
    registers_set(registers, REGISTER_SP, return_slot + WORD);
    registers_set(registers, REGISTER_PC, pc);
}

static enum step_outcome follow_frame_pointer(struct registers *registers,
                                              struct stack_reader *stack)
{
    if (!registers_know(registers, REGISTER_FP))
        return STEP_NEEDS_REGISTER;
    uintptr_t fp = registers->value[REGISTER_FP], callers_fp, pc;
    struct rule rule;
    if (fp % WORD || fp - registers->value[REGISTER_SP] > LARGEST_GUESSED_FRAME ||
        !stack_reader_read(stack, fp, &callers_fp) || !stack_reader_read(stack, fp + WORD, &pc) ||
        !is_return_address(pc, &rule))
        return STEP_NO_CFI;
    move_to(registers, fp + WORD, pc);
    registers->value[REGISTER_FP] = callers_fp;
    return STEP_TAKEN;
}

/* A stack is littered with old return addresses, so a second one must lie where the first one's
 * rule says. */
static bool rule_leads_on(const struct registers *registers, struct stack_reader *stack,
                          struct rule rule, uintptr_t sp)
{
    if (rule.kind != RULE_FROM_SP && rule.kind != RULE_FROM_FP)
        return false;
    if (rule.kind == RULE_FROM_FP && !registers_know(registers, REGISTER_FP))
        return false;
    uintptr_t base = rule.kind == RULE_FROM_FP ? registers->value[REGISTER_FP] : sp, pc;
    return stack_reader_read(stack, rule_cfa(rule, base) - WORD, &pc) &&
           is_return_address(pc, &rule);
}

/* Takes the return address from under `words` words, leaving the frame pointer as it is. */
static bool pop_return_address(struct registers *registers, struct stack_reader *stack,
                               unsigned words, bool is_certain)
{
    uintptr_t slot = registers->value[REGISTER_SP] + words * WORD, pc;
    struct rule rule;
    if (!stack_reader_read(stack, slot, &pc) || !is_return_address(pc, &rule) ||
        (!is_certain && !rule_leads_on(registers, stack, rule, slot + WORD)))
        return false;
    move_to(registers, slot, pc);
    return true;
}

/* An interrupted function may have no frame yet, or none at all. The toolchain's own stubs (_init,
 * frame_dummy, some linkers' PLTs) have no CFI, and push one word at most. */
static bool leave_frameless(struct registers *registers, struct stack_reader *stack,
                            struct rule rule)
{
    struct code_window code = code_window_probed(registers->value[REGISTER_PC]);
    int words = rule.kind == RULE_NOT_CODE ? 0 : code_words_above_return(&code);
    if (words >= 0)
        return pop_return_address(registers, stack, (unsigned)words, true);
    if (rule.kind == RULE_GENERATED ||
        (registers_know(registers, REGISTER_FP) &&
         registers->value[REGISTER_FP] == registers->value[REGISTER_SP]))
        return false;
    return pop_return_address(registers, stack, 0, false) ||
           pop_return_address(registers, stack, 1, false);
}

enum step_outcome guess_caller(struct registers *registers, struct stack_reader *stack,
                               const struct shake_frame *frame, struct rule rule)
{
    if (frame->flags & SHAKE_FRAME_EXACT_PC && leave_frameless(registers, stack, rule))
        return STEP_TAKEN;
    return follow_frame_pointer(registers, stack);
}
