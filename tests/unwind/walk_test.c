/* Where walks start and stop, and what they make of unusual frames and stacks. */
#include "unit.h"

#include "frames.h"
#include "reference.h"
#include "single_step.h"
#include "taken.h"
#include "unwind/base/memory.h"
#include "unwind/walk/capture.h"
#include "unwind/walk/module_table.h"

#include <execinfo.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <time.h>

enum {
    STACK_BYTES = 16 * MAX_PAGE_BYTES
};

/* The top of a stack with an inaccessible page above it. */
static char *guarded_stack(void)
{
    char *low = memory_map(STACK_BYTES + page_bytes());
    assert_int_equal(mprotect(low + STACK_BYTES, page_bytes(), PROT_NONE), 0);
    return low + STACK_BYTES;
}

static void assert_ends(enum shake_end end, int depth)
{
    assert_string_equal(shake_end_name(taken.end), shake_end_name(end));
    assert_int_equal(taken.depth, depth);
    assert_int_equal(taken.backtrace_depth, depth);
}

static void assert_reaches_start_through(int index, const char *function)
{
    assert_string_equal(shake_end_name(taken.end), "complete");
    assert_string_equal(taken_name(index), function);
    assert_string_equal(taken_name(taken.depth - 1), "_start");
}

static void walk_fills_only_the_room_it_is_given(void **state)
{
    struct shake_frame frames[3] = {0};
    void *pcs[3] = {0};
    enum shake_end end;
    assert_int_equal(shake_capture(NULL, frames, sizeof *frames, 2, &end), 2);
    assert_int_equal(end, SHAKE_END_TRUNCATED);
    assert_int_equal(shake_backtrace(pcs, 2), 2);
    assert_int_equal(frames[2].pc | (uintptr_t)pcs[2], 0);
    assert_int_equal(shake_backtrace(NULL, 0) | shake_backtrace(NULL, -1), 0);
}

static void capture_honours_the_callers_frame_size(void **state)
{
    uintptr_t shorter[2][2], longer[2][8];
    memset(longer, 1, sizeof longer);
    shake_capture(NULL, (struct shake_frame *)shorter, sizeof *shorter, 2, NULL);
    shake_capture(NULL, (struct shake_frame *)longer, sizeof *longer, 2, NULL);
    assert_int_equal(shorter[1][0], __builtin_return_address(0));
    assert_int_equal(longer[1][0], __builtin_return_address(0));
    assert_int_equal(longer[0][7], 0);
}

static void frame_pointer_serves_without_cfi_and_is_marked(void **state)
{
    frame_with_only_fp(take_stack);
    assert_reaches_start_through(2, __func__);
    for (int i = 0; i < taken.depth; i++)
        assert_int_equal(taken.frames[i].flags, i == 2 ? SHAKE_FRAME_GUESSED : 0);
}

static void frames_after_a_guess_have_their_true_stack_pointers(void **state)
{
    frame_clobbering_fp(take_stack);
    struct taken by_cfi = taken;
    frame_with_only_fp(take_stack);
    assert_int_equal(taken.depth, by_cfi.depth);
    for (int i = 2; i < taken.depth; i++)
        assert_int_equal(taken.frames[i].sp, by_cfi.frames[i].sp);
}

/* With a link register, the frame that follows may be missed. The flag then says so. */
static void guess_into_a_frame_without_a_record_gives_no_wrong_frame(void **state)
{
    frame_clobbering_fp(take_stack);
    struct taken by_cfi = taken;
    frame_without_record(take_stack);
    int outer_frames = by_cfi.depth - 3, first_outer = taken.depth - outer_frames;
    assert_int_equal(taken.end, SHAKE_END_COMPLETE);
    assert_int_equal(first_outer, taken.frames[3].flags & SHAKE_FRAME_GUESSED ? 3 : 4);
    assert_true(HAS_LINK_REGISTER || first_outer == 4);
    for (int i = 0; i < outer_frames; i++) {
        assert_int_equal(taken.frames[first_outer + i].pc, by_cfi.frames[3 + i].pc);
        assert_int_equal(taken.frames[first_outer + i].sp, by_cfi.frames[3 + i].sp);
    }
}

static void walk_stops_where_there_is_nothing_to_go_by(void **state)
{
    frame_with_nothing(take_stack);
    assert_ends(SHAKE_END_NO_UNWIND_INFO, 2);
}

static void walk_stops_at_damaged_cfi(void **state)
{
    frame_with_damaged_cfi(take_stack);
    assert_ends(SHAKE_END_BAD_UNWIND_INFO, 2);
}

static void data_is_never_a_frame(void **state)
{
    void *heap = calloc(1, 64);
    const uintptr_t values[] = {1, (uintptr_t)&taken, (uintptr_t)heap + 32, (uintptr_t)&heap,
                                UINTPTR_MAX};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        frame_returning_to(take_stack, values[i]);
        assert_ends(SHAKE_END_BAD_RETURN, 2);
    }
    free(heap);
}

static void walk_never_reads_past_a_foreign_stack(void **state)
{
    char *top = guarded_stack();
    frame_hiding_switch(take_stack, top);
    assert_ends(SHAKE_END_BAD_STACK, 2);

    /* What was readable during one walk need not be during the next. */
    top -= page_bytes();
    frame_hiding_switch(take_stack, top);
    assert_int_equal(mprotect(top, page_bytes(), PROT_NONE), 0);
    frame_hiding_switch(take_stack, top);
    assert_ends(SHAKE_END_BAD_STACK, 2);
}

static void rare_rules_are_followed(void **state)
{
    frame_with_rare_rules(take_stack);
    assert_reaches_start_through(2, __func__);
}

static void dex_marker_gives_its_value_to_its_own_frame(void **state)
{
    frame_with_dex_pc(take_stack, 0x123456);
    assert_reaches_start_through(2, __func__);
    for (int i = 0; i < taken.depth; i++)
        assert_int_equal(taken.frames[i].dex_pc, i == 1 ? 0x123456 : 0);
}

static volatile bool matched;

static void compare(void)
{
    matched = stack_matches_reference();
}

static void run_on_stack(void (*function)(void), char *top)
{
    static ucontext_t here, there;
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = top - STACK_BYTES, .ss_size = STACK_BYTES};
    there.uc_link = &here;
    makecontext(&there, function, 0);
    swapcontext(&here, &there);
}

static void coroutine_is_walked_to_its_start(void **state)
{
    matched = false;
    run_on_stack(compare, guarded_stack());
    assert_true(matched);
}

static void take_through_general_step(void)
{
    frame_based_on_saved_register(take_stack);
}

static void cold_capture_keeps_to_its_stated_stack(void **state)
{
    enum {
        STATED_BYTES = 1536,
        PAINT = 0xa5
    };
    char *top = guarded_stack(), *at = memset(top - STACK_BYTES, PAINT, STACK_BYTES);
    run_on_stack(take_through_general_step, top);
    assert_int_equal(taken.end, SHAKE_END_COMPLETE);
    while (*at == (char)PAINT)
        at++;
    assert_in_range(taken.frames[0].sp - (uintptr_t)at, 1, STATED_BYTES);
}

static void handle(int number, void (*handler)(int, siginfo_t *, void *), int flags)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    assert_int_equal(sigaction(number, &action, NULL), 0);
}

static void compare_in_handler(int number, siginfo_t *info, void *context)
{
    compare();
}

static void walk_leaves_an_alternate_signal_stack(void **state)
{
    sigaltstack(&(stack_t){.ss_sp = guarded_stack() - STACK_BYTES, .ss_size = STACK_BYTES}, NULL);
    handle(SIGUSR1, compare_in_handler, SA_ONSTACK);
    matched = false;
    raise(SIGUSR1);
    assert_true(matched);
}

static sigjmp_buf recovery;

static void take_context_and_recover(int number, siginfo_t *info, void *context)
{
    taken.depth =
        shake_capture(context, taken.frames, sizeof *taken.frames, TAKEN_DEPTH, &taken.end);
    siglongjmp(recovery, 1);
}

static void call_through_a_null_pointer_shows_its_caller(void **state)
{
    handle(SIGSEGV, take_context_and_recover, 0);
    if (!sigsetjmp(recovery, 1))
        frame_clobbering_fp(NULL);
    assert_int_equal(taken.frames[0].pc, 0);
    assert_int_equal(taken.frames[0].flags, SHAKE_FRAME_EXACT_PC);
    assert_reaches_start_through(2, __func__);
}

static int steps, wrong_steps;
static uintptr_t stepped_return;
static bool steps_have_cfi;

/* With a link register, backtrace stops in a PLT, which has no CFI, and goes astray in the lazy
 * binder, whose CFI is wrong. */
static bool reference_can_walk(const struct shake_frame *frames, int depth)
{
    for (int i = 0; HAS_LINK_REGISTER && i < depth; i++) {
        const struct module *module = module_of_frame(&frames[i]);
        if (frames[i].flags & SHAKE_FRAME_GUESSED || (module && module->bias == getauxval(AT_BASE)))
            return false;
    }
    return true;
}

/* Every instruction's stack must lead to the test's caller, and agree with backtrace. */
static void check_step(int number, siginfo_t *info, void *context)
{
    struct shake_frame frames[TAKEN_DEPTH];
    enum shake_end end;
    int depth = shake_capture(context, frames, sizeof *frames, TAKEN_DEPTH, &end), found = 0;
    for (int i = 0; i < depth; i++)
        found += frames[i].pc == stepped_return;
    steps++;
    wrong_steps +=
        end != SHAKE_END_COMPLETE || found != 1 ||
        (steps_have_cfi && reference_can_walk(frames, depth) && !stack_matches_reference());
}

static void nothing(void)
{
}

static int compare_ints(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

/* That covers prologues, epilogues, the PLT, the lazy binder and the vDSO. */
static void every_instruction_can_be_interrupted(void **state)
{
    int numbers[] = {3, 1, 2};
    struct timespec now;
    stepped_return = (uintptr_t)__builtin_return_address(0);
    steps_have_cfi = true;
    single_step_start(check_step);
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    qsort(numbers, 3, sizeof *numbers, compare_ints);
    frame_realigned(nothing);
    frame_based_on_saved_register(nothing);
    frame_clobbering_fp(nothing);
    shake_stack_id();
    single_step_stop();
    assert_int_equal(wrong_steps, 0);
    assert_in_range(steps, 500, 1000000);
}

static void so_can_a_function_that_has_only_a_frame_pointer(void **state)
{
    stepped_return = (uintptr_t)__builtin_return_address(0);
    steps = wrong_steps = 0;
    steps_have_cfi = false;
    single_step_start(check_step);
    frame_with_only_fp(nothing);
    single_step_stop();
    assert_int_equal(wrong_steps, 0);
    assert_in_range(steps, 7, 100);
}

int main(void)
{
    void *pc;
    backtrace(&pc, 1); /* loads libgcc */
    take_stack();      /* binds the functions that it calls */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cold_capture_keeps_to_its_stated_stack),
        cmocka_unit_test(walk_fills_only_the_room_it_is_given),
        cmocka_unit_test(capture_honours_the_callers_frame_size),
        cmocka_unit_test(frame_pointer_serves_without_cfi_and_is_marked),
        cmocka_unit_test(frames_after_a_guess_have_their_true_stack_pointers),
        cmocka_unit_test(guess_into_a_frame_without_a_record_gives_no_wrong_frame),
        cmocka_unit_test(walk_stops_where_there_is_nothing_to_go_by),
        cmocka_unit_test(walk_stops_at_damaged_cfi),
        cmocka_unit_test(data_is_never_a_frame),
        cmocka_unit_test(walk_never_reads_past_a_foreign_stack),
        cmocka_unit_test(rare_rules_are_followed),
        cmocka_unit_test(dex_marker_gives_its_value_to_its_own_frame),
        cmocka_unit_test(coroutine_is_walked_to_its_start),
        cmocka_unit_test(walk_leaves_an_alternate_signal_stack),
        cmocka_unit_test(call_through_a_null_pointer_shows_its_caller),
        cmocka_unit_test(every_instruction_can_be_interrupted),
        cmocka_unit_test(so_can_a_function_that_has_only_a_frame_pointer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
