/* Detours on functions with every kind of start. */
#include "unit.h"

#include "single_step.h"
#include "unwind/patch/detour.h"
#include "unwind/patch/stub_pool.h"

#include <stackshake/unwind.h>
#include <string.h>
#include <sys/mman.h>

typedef long function(long);
extern const char *const __start_movable[], *const __stop_movable[];
extern const char *const __start_immovable[], *const __stop_immovable[];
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
static uintptr_t stepper_return;

/* The linker marks both ends of the section, which holds call_in_single_steps. */
extern const char __start_stepper[], __stop_stepper[];

/* At each step, the walk must come to the stepper and its caller by unwind info alone. */
static void check_step(int signal, siginfo_t *info, void *context)
{
    struct shake_frame frames[32];
    int depth = shake_capture(context, frames, sizeof *frames, 32, NULL);
    bool is_right = false;
    for (int i = 0; i + 1 < depth && !is_right; i++) {
        if ((frames[i].flags | frames[i + 1].flags) & (SHAKE_FRAME_GUESSED | SHAKE_FRAME_GENERATED))
            break;
        is_right = frames[i].pc >= (uintptr_t)__start_stepper &&
                   frames[i].pc < (uintptr_t)__stop_stepper && frames[i + 1].pc == stepper_return;
    }
    steps++;
    if (!is_right)
        print_error("no walk from %#lx\n", frames[0].pc - (uintptr_t)&__ehdr_start);
    wrong_walks += !is_right;
}

__attribute__((noinline, section("stepper"))) static long call_in_single_steps(function *callee,
                                                                               long argument)
{
    stepper_return = (uintptr_t)__builtin_return_address(0);
    single_step_start(check_step);
    long result = callee(argument);
    single_step_stop();
    return result;
}

static void function_works_as_before_and_unwinds_at_every_step(void **state)
{
    for (const char *const *name = __start_movable; name < __stop_movable; name++) {
        function *callee = function_named(*name);
        long before[] = {callee(-1), callee(0), callee(1)};
        assert_true(make_detour(*name));
        hook_calls = steps = 0;
        for (long argument = -1; argument <= 1; argument++)
            assert_int_equal(call_in_single_steps(callee, argument), before[argument + 1]);
        assert_int_equal(hook_calls, 3);
        assert_true(steps > 3 * 10);
        assert_int_equal(wrong_walks, 0);
    }
}

static void start_that_cannot_move_is_left_alone(void **state)
{
    for (const char *const *name = __start_immovable; name < __stop_immovable; name++) {
        uint8_t before[16];
        memcpy(before, (const void *)function_named(*name), sizeof before);
        assert_false(make_detour(*name));
        assert_memory_equal((const void *)function_named(*name), before, sizeof before);
    }
}

/* Everything below the function is taken, but for one page. */
static void stub_finds_the_only_hole_within_reach(void **state)
{
    const size_t reach = 64 << 20;
    char *crowd = mmap(NULL, 4 * reach, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *function = crowd + 2 * reach, *hole = function - 100 * page_bytes();
    munmap(crowd + 4 * reach - 64 * page_bytes(), 64 * page_bytes()); /* the kernel prefers it */
    munmap(hole, page_bytes());
    void *stub = stub_open((uintptr_t)function, reach);
    assert_ptr_equal(stub, hole);
    stub_close(stub);
    assert_ptr_equal(stub_holding((uintptr_t)hole + STUB_BYTES - 1), hole);
    assert_null(stub_holding((uintptr_t)hole - 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(function_works_as_before_and_unwinds_at_every_step),
        cmocka_unit_test(start_that_cannot_move_is_left_alone),
        cmocka_unit_test(stub_finds_the_only_hole_within_reach),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
