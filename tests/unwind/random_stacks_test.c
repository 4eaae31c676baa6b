/* What a thread remembers of earlier stacks never changes a result: random call chains through
 * every kind of frame, compared with glibc's backtrace at each level. */
#include "unit.h"

#include "frames.h"
#include "reference.h"
#include "unwind/walk/helper.h"
#include "unwind/walk/rule_cache.h"

#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#define KEEP(pointer) __asm__ volatile("" ::"r"(pointer) : "memory")
#define FRAME __attribute__((noinline)) static void

static __thread unsigned seed;
static __thread int depth_left, kind_count, mismatches;
static void (*plugin_frame)(frame_callback *);

static void descend(void);

static unsigned draw(unsigned limit)
{
    return (unsigned)rand_r(&seed) % limit;
}

FRAME small_frame(frame_callback *next)
{
    next();
    KEEP(0);
}

/* Its padding keeps the return addresses of earlier, deeper stacks intact. */
FRAME padded_frame(frame_callback *next)
{
    char padding[200];
    KEEP(padding);
    next();
    KEEP(padding);
}

FRAME alloca_frame(frame_callback *next)
{
    KEEP(alloca(16 + 16 * draw(16)));
    next();
    KEEP(0);
}

FRAME through_plugin(frame_callback *next)
{
    plugin_frame(next);
    KEEP(0);
}

static void on_signal(int number)
{
    descend();
    KEEP(number);
}

FRAME through_signal(frame_callback *next)
{
    KEEP(next);
    raise(SIGUSR1);
    KEEP(0);
}

enum {
    SIMPLE_KINDS = 5,
    ALL_KINDS = 8
};

static void (*const kinds[ALL_KINDS])(frame_callback *) = {
    small_frame,         padded_frame,   alloca_frame,
    frame_clobbering_fp, through_plugin, frame_based_on_saved_register,
    frame_realigned,     through_signal,
};

static void descend(void)
{
    if (draw(2))
        mismatches += !stack_matches_reference();
    depth_left--;
    for (unsigned calls = depth_left > 0 ? 1 + draw(3) / 2 : 0; calls > 0; calls--)
        kinds[draw((unsigned)kind_count)](descend);
    depth_left++;
}

/* Few seeds, so that stacks come back, but not always after the same one. */
static int count_mismatches(int kinds_in_use, int rounds)
{
    enum {
        SEEDS = 40,
        FIRST_SEED = 7
    };
    unsigned order = FIRST_SEED;
    kind_count = kinds_in_use;
    mismatches = 0;
    for (int round = 0; round < rounds && !mismatches; round++) {
        seed = (unsigned)rand_r(&order) % SEEDS;
        depth_left = 7;
        descend();
    }
    return mismatches;
}

static void last_stack_is_exact(void **state)
{
    assert_int_equal(count_mismatches(SIMPLE_KINDS, 300), 0);
    assert_null(helper_state.previous);
}

static void known_stacks_are_exact(void **state)
{
    helper_use_tier_1(true);
    assert_int_equal(count_mismatches(SIMPLE_KINDS, 3000), 0);
}

static void general_steps_and_signal_frames_are_exact(void **state)
{
    assert_int_equal(count_mismatches(ALL_KINDS, 500), 0);
    assert_intact(rule_cache_check());
}

static void checkers_notice_a_changed_frame_and_a_changed_rule(void **state)
{
    assert_true(stack_matches_reference());
    struct last_stack *last = helper_last_stack();
    last->pc[OUTERMOST]++;
    assert_non_null(last_stack_check(last));
    last->pc[OUTERMOST]--;

    bool found;
    struct rule *rule = &rule_table_probe(*rule_cache, last->pc[OUTERMOST], &found)->rule;
    rule->is_transient = true;
    assert_non_null(rule_cache_check());
    rule->is_transient = false;
    assert_intact(rule_cache_check());
}

static void *run_thread(void *unused)
{
    stack_matches_reference();
    helper_use_tier_1(true);
    return (void *)(intptr_t)count_mismatches(SIMPLE_KINDS, 100);
}

static void a_helper_serves_one_thread_after_another(void **state)
{
    for (size_t i = 0; i < 20; i++) {
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, (1 + i % 3) << 20);
        pthread_t threads[2];
        for (int k = 0; k < 2; k++)
            assert_int_equal(pthread_create(&threads[k], &attributes, run_thread, NULL), 0);
        for (int k = 0; k < 2; k++) {
            void *wrong;
            pthread_join(threads[k], &wrong);
            assert_null(wrong);
        }
    }
}

FRAME compare(void)
{
    mismatches += !stack_matches_reference();
}

FRAME with_block(size_t size)
{
    KEEP(alloca(size));
    compare();
    KEEP(0);
}

FRAME through_wrapper(size_t size)
{
    char padding[200];
    KEEP(padding);
    with_block(size);
    KEEP(0);
}

/* One pc and stack pointer are reached by two chains, while the first one's return addresses lie
 * intact in the second one's alloca block. Only the frame pointer tells them apart. */
static void same_stack_pointer_in_another_chain_is_told_apart(void **state)
{
    static void (*volatile const chains[2])(size_t) = {through_wrapper, with_block};
    mismatches = 0;
    for (volatile size_t size = 16; size < 512; size += 16)
        for (volatile int turn = 0; turn < 16; turn++)
            chains[turn % 2](turn % 2 ? size : 16);
    assert_int_equal(mismatches, 0);
}

FRAME recurse(int levels)
{
    if (levels > 0)
        recurse(levels - 1);
    if (levels < 40)
        compare();
    KEEP(0);
}

static void stacks_around_the_remembered_depth_are_exact(void **state)
{
    mismatches = 0;
    for (int round = 0; round < 3; round++)
        recurse(CAPTURE_REMEMBERED_DEPTH + 10);
    assert_int_equal(mismatches, 0);
}

int main(void)
{
    plugin_frame = dlsym(dlopen(PLUGIN_FOLDER "/libsmall_frame.so", RTLD_NOW), "sized_frame");
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_NODEFER}, NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(last_stack_is_exact),
        cmocka_unit_test(same_stack_pointer_in_another_chain_is_told_apart),
        /* From here on, the thread keeps known stacks. */
        cmocka_unit_test(known_stacks_are_exact),
        cmocka_unit_test(same_stack_pointer_in_another_chain_is_told_apart),
        cmocka_unit_test(stacks_around_the_remembered_depth_are_exact),
        cmocka_unit_test(general_steps_and_signal_frames_are_exact),
        cmocka_unit_test(checkers_notice_a_changed_frame_and_a_changed_rule),
        cmocka_unit_test(a_helper_serves_one_thread_after_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
