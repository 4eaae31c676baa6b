/* Detours on functions with every kind of start. */
#include "unit.h"

#include "unwind/patch/detour.h"

#include <signal.h>
#include <stackshake/unwind.h>
#include <string.h>
#include <ucontext.h>

typedef long function(long);
long call_in_single_steps(function *callee, long argument);
extern const char single_steps_end[];
extern const Elf64_Ehdr __ehdr_start;

static void *_Atomic original;
static int hook_calls;

static long hook(long argument)
{
    hook_calls++;
    return ((function *)original)(argument);
}

static struct dynamic_table program(void)
{
    return dynamic_table_at(_r_debug.r_map->l_addr, &__ehdr_start);
}

static function *function_named(const char *name)
{
    struct dynamic_table table = program();
    return (function *)dynamic_table_address(&table, name);
}

static bool make_detour(const char *name)
{
    struct dynamic_table table = program();
    return detour_make(&table, (struct detour){(uintptr_t)function_named(name),
                                               dynamic_table_find(&table, name)->st_size,
                                               (const void *)hook, &original});
}

static int steps, wrong_walks;

/* At each step, the walk must come to the caller by unwind info alone. */
static void check_step(int signal, siginfo_t *info, void *argument)
{
    enum {
        TRAP_FLAG = 0x100
    };
    greg_t *registers = ((ucontext_t *)argument)->uc_mcontext.gregs;
    if (registers[REG_RIP] == (greg_t)single_steps_end) {
        registers[REG_EFL] &= ~TRAP_FLAG;
        return;
    }
    struct shake_frame frames[32];
    int depth = shake_capture(argument, frames, sizeof *frames, 32, NULL);
    bool is_right = false;
    for (int i = 0; i < depth && !is_right; i++) {
        if (frames[i].flags & (SHAKE_FRAME_GUESSED | SHAKE_FRAME_GENERATED))
            break;
        is_right = frames[i].pc == (uintptr_t)single_steps_end;
    }
    steps++;
    wrong_walks += !is_right;
}

static void function_works_as_before_and_unwinds_at_every_step(void **state)
{
    static const char *const names[] = {"starts_with_frame", "starts_with_short_branches",
                                        "starts_with_call", "starts_with_jump",
                                        "starts_with_global"};
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = check_step, .sa_flags = SA_SIGINFO},
              NULL);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        function *callee = function_named(names[i]);
        long before[] = {callee(-1), callee(0), callee(1)};
        assert_true(make_detour(names[i]));
        hook_calls = steps = 0;
        for (long argument = -1; argument <= 1; argument++)
            assert_int_equal(call_in_single_steps(callee, argument), before[argument + 1]);
        assert_int_equal(hook_calls, 3);
        assert_true(steps > 3 * 5);
        assert_int_equal(wrong_walks, 0);
    }
}

static void start_that_cannot_move_is_left_alone(void **state)
{
    static const char *const names[] = {"loops_into_its_start", "is_too_short",
                                        "starts_with_indirect_call", "starts_with_breakpoint"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        uint8_t before[16];
        memcpy(before, (const void *)function_named(names[i]), sizeof before);
        assert_false(make_detour(names[i]));
        assert_memory_equal((const void *)function_named(names[i]), before, sizeof before);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(function_works_as_before_and_unwinds_at_every_step),
        cmocka_unit_test(start_that_cannot_move_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
