/* The careful walk. It follows cached rules where it can, which tracks only the stack and frame
 * pointers. If a frame then needs another register, it starts over with general steps (tier 3). */
#include "walk.h"

#include "generated_code.h"
#include "guess.h"
#include "module_table.h"
#include "rule_cache.h"
#include "thread_stack.h"
#include "unwind/base/memory.h"
#include "unwind/isolation/isolated_call.h"
#include "unwind/patch/detour.h"
#include "unwind/space/space.h"

/* The stack pointer falls only where a walk changes stacks. More often than this, it is a loop. */
enum {
    MOST_STACK_SWITCHES = 64
};

struct walker {
    struct registers registers;
    struct stack_reader stack;
    struct shake_frame frame;  /* the one that the registers describe */
    uint32_t next_flags;       /* of its caller, once a step has been taken */
    bool tracks_all_registers; /* this is the second try, with general steps only */
    bool missed_register;      /* a general step needed one that is unknown */
    bool sp_is_guessed;        /* the frame was found through a frame record, wherever that lies */
    bool nothing_registered;   /* by any JIT, so generated frames can only be guessed at */
    struct jit_stamp checked_stamp; /* for shortcut_find */
};

static enum step_outcome step_by_rule(struct walker *walker, struct rule rule)
{
    struct registers *registers = &walker->registers;
    unsigned base = rule.kind == RULE_FROM_FP ? REGISTER_FP : REGISTER_SP;
    if (!registers_know(registers, base))
        return STEP_NEEDS_REGISTER;

    uintptr_t cfa = rule_cfa(rule, registers->value[base]), fp, pc;
    if (rule.fp_word) {
        if (!stack_reader_read(&walker->stack, rule_fp_slot(rule, cfa), &fp))
            return STEP_UNREADABLE;
        registers_set(registers, REGISTER_FP, fp);
    }
    if (!stack_reader_read(&walker->stack, rule_return_slot(rule, cfa), &pc))
        return STEP_UNREADABLE;
    registers_return_to(registers, space_code_address(pc), cfa);
    return STEP_TAKEN;
}

/* Assembly that calls a leaf may count on the scratch registers that it leaves alone, as rawmemchr
 * does for its return address. So they stay known. */
static enum step_outcome step_out_of_leaf(struct registers *registers, struct rule rule)
{
    if (!registers_know(registers, REGISTER_LINK))
        return STEP_NEEDS_REGISTER;
    uint64_t scratch = registers->known & ~(REGISTERS_CALLEE_SAVED | UINT64_C(1) << REGISTER_LINK);
    registers_return_to(registers, space_code_address(registers->value[REGISTER_LINK]),
                        rule_cfa(rule, registers->value[REGISTER_SP]));
    registers->known |= scratch;
    return STEP_TAKEN;
}

static enum step_outcome step_out_of_signal(struct walker *walker)
{
    uintptr_t context = walker->frame.sp + SIGNAL_CONTEXT_OFFSET;
    for (unsigned number = 0; number < REGISTER_COUNT; number++)
        if (!stack_reader_read(&walker->stack, context + register_offset_in_context(number),
                               &walker->registers.value[number]))
            return STEP_UNREADABLE;
    walker->registers.known = REGISTERS_ALL;
    walker->next_flags = SHAKE_FRAME_EXACT_PC;
    return STEP_TAKEN;
}

static void take_step(const struct isolated_library *library, void *argument)
{
    struct step *step = argument;
    library->step(step);
    if (step->shortcut && step->shortcut->rule.kind != RULE_UNAVAILABLE)
        shortcut_add(step->address, step->shortcut);
}

/* Learns a shortcut too, if there is room for one. */
static enum step_outcome step_in_general(struct walker *walker, struct shortcut *shortcut)
{
    struct shake_frame *frame = &walker->frame;
    struct step step = {.module = module_of_frame(frame),
                        .address = frame_address(frame),
                        .registers = &walker->registers,
                        .stack = &walker->stack,
                        .shortcut = shortcut,
                        .outcome = STEP_UNAVAILABLE};
    isolated_call(take_step, &step);
    frame->dex_pc = step.dex_pc;
    if (!step.module) {
        frame->origin = step.jit_origin;
        walker->nothing_registered = step.nothing_registered;
    }
    walker->missed_register = step.outcome == STEP_NEEDS_REGISTER;
    if (step.was_signal_frame)
        walker->next_flags = SHAKE_FRAME_EXACT_PC;
    return step.outcome;
}

static enum step_outcome step_by_shortcut(struct walker *walker)
{
    struct shake_frame *frame = &walker->frame;
    struct shortcut shortcut;
    if (!shortcut_find(frame_address(frame), frame->origin, &walker->checked_stamp, &shortcut)) {
        shortcut = (struct shortcut){0};
        return step_in_general(walker, &shortcut);
    }
    if (shortcut.rule.kind == RULE_GENERAL || walker->tracks_all_registers)
        return step_in_general(walker, NULL);

    uintptr_t pointer;
    frame->origin = shortcut.origin;
    if (shortcut.dex_pointer != NO_DEX_POINTER &&
        !(stack_reader_read(&walker->stack, frame->sp + (uintptr_t)shortcut.dex_pointer,
                            &pointer) &&
          stack_reader_read(&walker->stack, pointer, &frame->dex_pc)))
        return STEP_UNREADABLE;
    return step_by_rule(walker, shortcut.rule);
}

static enum step_outcome step_with_cfi(struct walker *walker, struct rule rule)
{
    switch ((enum rule_kind)rule.kind) {
    case RULE_FROM_SP:
    case RULE_FROM_FP:
        return walker->tracks_all_registers ? step_in_general(walker, NULL)
                                            : step_by_rule(walker, rule);
    case RULE_LEAF:
        return walker->tracks_all_registers ? step_in_general(walker, NULL)
                                            : step_out_of_leaf(&walker->registers, rule);
    case RULE_SIGNAL:
        walker->frame.flags |= SHAKE_FRAME_EXACT_PC | (rule.module ? 0 : SHAKE_FRAME_GENERATED);
        return step_out_of_signal(walker);
    case RULE_ENTRY:
        walker->frame.flags |= SHAKE_FRAME_EXACT_PC;
        return STEP_OUTERMOST;
    case RULE_OUTERMOST:
        return STEP_OUTERMOST;
    case RULE_GENERAL:
        return step_by_shortcut(walker);
    case RULE_GENERATED:
        walker->frame.flags |= SHAKE_FRAME_GENERATED;
        if (!walker->nothing_registered)
            walker->nothing_registered = generated_code_is_undescribed();
        return walker->nothing_registered ? STEP_NO_CFI : step_by_shortcut(walker);
    case RULE_NO_CFI:
    case RULE_NOT_CODE:
        return STEP_NO_CFI;
    case RULE_DAMAGED:
        return STEP_DAMAGED;
    case RULE_STACK_SWITCH:
        return STEP_STACK_SWITCH;
    default:
        return STEP_UNAVAILABLE;
    }
}

/* CFI that counts from a guessed stack pointer holds only if the frame's record confirms it. */
static enum step_outcome step_with_confirmed_cfi(struct walker *walker, struct rule rule)
{
    struct registers *registers = &walker->registers;
    uintptr_t fp = registers->value[REGISTER_FP];
    enum step_outcome outcome = step_with_cfi(walker, rule);
    if (outcome == STEP_OUTERMOST || outcome == STEP_STACK_SWITCH || outcome == STEP_UNAVAILABLE ||
        (outcome == STEP_TAKEN && guess_confirms(registers, &walker->stack, fp)))
        return outcome;
    walker->missed_register = false;
    walker->frame.dex_pc = 0;
    registers_return_to(registers, walker->frame.pc, walker->frame.sp);
    registers_set(registers, REGISTER_FP, fp);
    return STEP_NO_CFI;
}

/* Completes the walker's frame, and moves the registers on to its caller. */
static enum step_outcome step(struct walker *walker, struct rule rule)
{
    walker->next_flags = 0;
    enum step_outcome outcome = HAS_LINK_REGISTER && walker->sp_is_guessed
                                    ? step_with_confirmed_cfi(walker, rule)
                                    : step_with_cfi(walker, rule);
    walker->sp_is_guessed = false;
    /* With a link register, a frame without a record leaves an outer one's in the frame pointer,
     * and a guess skips frames. So none is made while the module's file may yet give CFI. */
    if (outcome == STEP_NO_CFI && !(HAS_LINK_REGISTER && rule.is_provisional)) {
        walker->next_flags = SHAKE_FRAME_GUESSED;
        outcome = guess_caller(&walker->registers, &walker->stack, &walker->frame, rule,
                               &walker->sp_is_guessed);
    }
    /* Some threads' first frames have a null return address instead of CFI that says so. */
    if (outcome == STEP_TAKEN && !walker->next_flags && !walker->registers.value[REGISTER_PC])
        return STEP_OUTERMOST;
    return outcome;
}

static enum shake_end end_for(enum step_outcome outcome)
{
    static const enum shake_end ends[] = {
        [STEP_OUTERMOST] = SHAKE_END_COMPLETE,
        [STEP_NO_CFI] = SHAKE_END_NO_UNWIND_INFO,
        [STEP_DAMAGED] = SHAKE_END_BAD_UNWIND_INFO,
        [STEP_STACK_SWITCH] = SHAKE_END_STACK_SWITCH,
        [STEP_UNREADABLE] = SHAKE_END_BAD_STACK,
        [STEP_NEEDS_REGISTER] = SHAKE_END_NEEDS_REGISTER,
        [STEP_UNAVAILABLE] = SHAKE_END_NO_RESOURCES,
    };
    return isolated_library ? ends[outcome] : SHAKE_END_NOT_READY;
}

/* Walks from the walker's registers. Frames inside the request's call are passed over. It
 * stops early if it would do better by tracking all registers. */
static struct walk_result walk_once(struct walker *walker, const struct walk_request *request)
{
    const uintptr_t *value = walker->registers.value;
    struct shake_frame *frame = &walker->frame;
    uintptr_t first_pc = request->call ? request->call->pc : 0;
    uint32_t depth = 0;
    for (unsigned switches = 0; switches <= MOST_STACK_SWITCHES;) {
        if (walker->next_flags & SHAKE_FRAME_EXACT_PC)
            registers_set(&walker->registers, REGISTER_PC, detour_pc_in_module(value[REGISTER_PC]));
        *frame = (struct shake_frame){
            .pc = value[REGISTER_PC], .sp = value[REGISTER_SP], .flags = walker->next_flags};
        struct rule rule = rule_cache_find(frame_address(frame) + 1);
        if (frame->pc == first_pc && !walker->tracks_all_registers)
            rule = rule_for_return_address(rule, frame->pc);
        frame->origin = rule.module;
        /* An exact pc outside all code is a fact: a call through a bad pointer. */
        if (rule.kind == RULE_NOT_CODE && !(frame->flags & SHAKE_FRAME_EXACT_PC))
            return (struct walk_result){depth, SHAKE_END_BAD_RETURN};
        if (depth == request->max_depth)
            return (struct walk_result){depth, SHAKE_END_TRUNCATED};

        enum step_outcome outcome = step(walker, rule);
        if (walker->missed_register && !walker->tracks_all_registers)
            return (struct walk_result){depth, SHAKE_END_NEEDS_REGISTER};
        if (depth > 0 || !request->call || frame->sp == call_sp(request->call))
            request->visit(request->context, frame, depth++);
        if (outcome != STEP_TAKEN)
            return (struct walk_result){depth, end_for(outcome)};

        if (value[REGISTER_SP] == frame->sp && value[REGISTER_PC] == frame->pc)
            break;
        switches +=
            HAS_LINK_REGISTER ? value[REGISTER_SP] < frame->sp : value[REGISTER_SP] <= frame->sp;
    }
    return (struct walk_result){depth, SHAKE_END_BAD_STACK};
}

/* What is readable for sure: the thread's own stack above this frame, or else this frame's page. */
static struct stack_reader reader_for(const struct walk_request *request, uintptr_t live_sp)
{
    if (request->page)
        return (struct stack_reader){.page = request->page};
    struct stack_reader reader = {.low = min_page_start(live_sp),
                                  .high = min_page_start(live_sp) + MIN_PAGE_BYTES};
    if (isolated_library && stack_range_has(thread_stack(), live_sp))
        reader.high = thread_stack().top;
    return reader;
}

struct walk_result walk(const struct walk_request *request)
{
    struct walker walker;
    walker.stack = reader_for(request, (uintptr_t)&walker);
    walker.nothing_registered = false;
    walker.checked_stamp = (struct jit_stamp){0};

    for (walker.tracks_all_registers = false;; walker.tracks_all_registers = true) {
        walker.missed_register = walker.sp_is_guessed = false;
        walker.next_flags = request->call ? 0 : SHAKE_FRAME_EXACT_PC;
        if (!request->call) {
            walker.registers = *request->registers;
        } else if (walker.tracks_all_registers) {
            registers_of_caller(&walker.registers);
        } else {
            walker.registers.known = 0;
            registers_set(&walker.registers, REGISTER_PC, request->call->pc);
            registers_set(&walker.registers, REGISTER_SP, call_sp(request->call));
            registers_set(&walker.registers, REGISTER_FP, request->call->fp);
        }
        struct walk_result result = walk_once(&walker, request);
        if (walker.tracks_all_registers || !walker.missed_register)
            return result;
    }
}
