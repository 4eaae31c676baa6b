/* <stackshake/debuginfo.h> as a JIT uses it, checked by unwinding through the generated code. */
#include "unit.h"

#include "seeded.h"
#include "toy_jit.h"

#include <stackshake/names.h>

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_FRAMES = 64
};

static _Thread_local struct {
    struct shake_frame frames[MAX_FRAMES];
    int depth;
    enum shake_end end;
} stack;

static void capture(void)
{
    stack.depth = shake_capture(NULL, stack.frames, sizeof *stack.frames, MAX_FRAMES, &stack.end);
}

static bool unwinds_through(const struct toy_method *method)
{
    toy_run(method, capture);
    return stack.end == SHAKE_END_COMPLETE && stack.depth > 2 &&
           stack.frames[2].sp == stack.frames[1].sp + method->frame_size + TOY_CALL_PUSHES &&
           !(stack.frames[2].flags & SHAKE_FRAME_GUESSED);
}

static void expect_known(struct shake_namer *namer, const struct toy_method *method)
{
    assert_true(unwinds_through(method));
    struct shake_name name;
    shake_name_frame(namer, &stack.frames[1], &name, sizeof name, 1);
    assert_non_null(name.function);
    assert_string_equal(name.function, method->name);
    assert_int_equal(name.line, method->call_line);
}

static void expect_unknown(struct shake_namer *namer, const struct toy_method *method)
{
    assert_false(unwinds_through(method));
    struct shake_name name;
    shake_name_frame(namer, &stack.frames[1], &name, sizeof name, 1);
    assert_null(name.function);
}

static void toggle(struct toy_method *method)
{
    if (!method->id) {
        toy_register(method, 0);
        return;
    }
    assert_int_equal(shake_jit_unregister(method->id), 0);
    assert_int_equal(shake_jit_unregister(method->id), ENOENT);
    method->id = 0;
}

static void discard(struct toy_method *methods, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (methods[i].id)
            toggle(&methods[i]);
    free(methods);
}

static void exactly_the_registered_methods_are_known_whatever_is_packed(void **state)
{
    (void)state;
    const uint32_t count = 900;
    long rounds = seeded_rounds(4000);
    struct toy_method *methods = toy_compile(count);
    struct shake_namer *namer = shake_namer_new();
    for (; rounds > 0; rounds--) {
        toggle(&methods[below(count)]);
        if (below(150) == 0)
            assert_int_equal(shake_jit_pack(), 0);
        const struct toy_method *method = &methods[below(count)];
        (method->id ? expect_known : expect_unknown)(namer, method);
    }
    shake_namer_free(namer);
    discard(methods, count);
}

static void a_registration_of_many_methods_goes_as_a_whole(void **state)
{
    (void)state;
    const size_t count = 600;
    struct toy_method *methods = toy_compile(count + 1);
    struct shake_debuginfo *info = shake_debuginfo_new();
    for (size_t i = 0; i < count; i++)
        toy_describe(&methods[i], info);
    uint64_t id;
    assert_int_equal(shake_jit_register(info, 0, &id), 0);
    shake_debuginfo_free(info);
    toy_register(&methods[count], 0);
    assert_int_equal(shake_jit_pack(), 0);

    struct shake_namer *namer = shake_namer_new();
    expect_known(namer, &methods[count - 1]);
    assert_int_equal(shake_jit_unregister(id), 0);
    expect_unknown(namer, &methods[0]);
    expect_unknown(namer, &methods[count - 1]);
    expect_known(namer, &methods[count]);
    shake_namer_free(namer);
    discard(methods, count + 1);
}

static void a_stale_id_does_not_withdraw_a_later_method(void **state)
{
    (void)state;
    struct toy_method *method = toy_compile(1);
    toggle(method);
    uint64_t stale = method->id;
    toggle(method);
    toggle(method);
    assert_int_equal(shake_jit_unregister(stale), ENOENT);
    assert_int_equal(shake_jit_unregister(0), ENOENT);
    assert_int_equal(shake_jit_unregister(UINT64_MAX), ENOENT);
    assert_true(unwinds_through(method));
    discard(method, 1);
}

enum {
    CHURNED_METHODS = 60
};

static atomic_bool churning;
static atomic_long walks, broken_walks;

/* The even methods stay registered, but move between entries as their neighbours come and go. */
static void *walk_steady_methods(void *methods)
{
    for (size_t i = 0; churning; i = (i + 2) % CHURNED_METHODS) {
        broken_walks += !unwinds_through((struct toy_method *)methods + i);
        walks++;
    }
    return NULL;
}

static void other_threads_unwind_while_entries_are_replaced(void **state)
{
    (void)state;
    long rounds = seeded_rounds(1500);
    struct toy_method *methods = toy_compile(CHURNED_METHODS);
    for (size_t i = 0; i < CHURNED_METHODS; i++)
        toy_register(&methods[i], 0);
    pthread_t threads[2];
    churning = true;
    for (size_t i = 0; i < 2; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, walk_steady_methods, methods), 0);
    for (long round = 0; round < rounds || walks < rounds; round++) {
        toggle(&methods[2 * below(CHURNED_METHODS / 2) + 1]);
        if (round % 8 == 0)
            assert_int_equal(shake_jit_pack(), 0);
    }
    churning = false;
    for (size_t i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(broken_walks, 0);
    discard(methods, CHURNED_METHODS);
}

static void *churn(void *method)
{
    while (churning) {
        toy_register(method, 0);
        shake_jit_unregister(((struct toy_method *)method)->id);
    }
    return NULL;
}

static void a_child_can_register_whenever_it_was_forked(void **state)
{
    (void)state;
    struct toy_method *methods = toy_compile(2);
    pthread_t thread;
    churning = true;
    assert_int_equal(pthread_create(&thread, NULL, churn, &methods[0]), 0);
    for (int i = 0; i < 20; i++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(60);
            toy_register(&methods[1], 0);
            _exit(!unwinds_through(&methods[1]));
        }
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, 0);
    }
    churning = false;
    pthread_join(thread, NULL);
    free(methods);
}

static void the_dex_marker_yields_a_register_plus_its_distance(void **state)
{
    (void)state;
    struct toy_method *method = toy_compile(1);
    struct shake_debuginfo *info = shake_debuginfo_new();
    shake_debuginfo_method(info, "interpret", (uintptr_t)method->code, method->size);
    toy_describe_prologue(info, method->frame_size);
    shake_cfi_dex_pc(info, TOY_PROLOGUE_BYTES, TOY_SP, -200);
    assert_int_equal(shake_jit_register(info, 0, &method->id), 0);
    shake_debuginfo_free(info);

    assert_true(unwinds_through(method));
    assert_int_equal(stack.frames[1].dex_pc, stack.frames[1].sp - 200);
    assert_int_equal(stack.frames[2].dex_pc, 0);
    discard(method, 1);
}

static void the_perf_map_gets_one_line_a_method_after_those_of_others(void **state)
{
    (void)state;
    char path[64], text[128] = "";
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w+");
    fputs("10 20 other\n", map);
    fflush(map);

    struct shake_debuginfo *info = shake_debuginfo_new();
    shake_debuginfo_method(info, "two\nlines", 0x123400000040, 0x1f);
    shake_debuginfo_method(info, "void a b()", 0x123400000000, 8);
    uint64_t id;
    int error = shake_jit_register(info, SHAKE_JIT_PERF_MAP, &id);
    unlink(path);
    assert_int_equal(error, 0);
    assert_true(pread(fileno(map), text, sizeof text - 1, 0) > 0);
    assert_string_equal(text,
                        "10 20 other\n123400000000 8 void a b()\n123400000040 1f two lines\n");
    fclose(map);
    shake_debuginfo_free(info);
    assert_int_equal(shake_jit_unregister(id), 0);
}

static struct shake_debuginfo *with_method(void)
{
    struct shake_debuginfo *info = shake_debuginfo_new();
    shake_debuginfo_method(info, "m", 0x1000, 32);
    return info;
}

static void expect_mistake(struct shake_debuginfo *info, const char *message)
{
    assert_int_equal(shake_jit_register(info, 0, NULL), EINVAL);
    assert_string_equal(shake_debuginfo_error(info), message);
    shake_debuginfo_free(info);
}

static void the_first_mistake_is_reported_in_words(void **state)
{
    (void)state;
    struct shake_debuginfo *info;
    expect_mistake(shake_debuginfo_new(), "no method is described");
    shake_debuginfo_line(info = shake_debuginfo_new(), 0, "a", 1);
    expect_mistake(info, "a line or frame rule comes before the first method");
    shake_debuginfo_method(info = with_method(), NULL, 0x2000, 1);
    expect_mistake(info, "a method has no name");
    shake_debuginfo_method(info = with_method(), "empty", 0x2000, 0);
    expect_mistake(info, "empty: a method cannot have 0 bytes at 0x2000");
    shake_debuginfo_method(info = with_method(), "n", 0x101f, 4);
    expect_mistake(info, "m overlaps n");
    shake_debuginfo_line(info = with_method(), 0, NULL, 7);
    expect_mistake(info, "m: line 7 has no file");
    shake_cfi_cfa(info = with_method(), 33, TOY_SP, 8);
    expect_mistake(info, "m: the frame rule at offset 33 lies past its end");
    shake_cfi_saved(info = with_method(), 0, 3, -12);
    expect_mistake(info, "m: register 3 is saved at CFA-12, not at a multiple of 8");
    shake_cfi_saved(info = with_method(), 0, 64, -8);
    expect_mistake(info, "m: there is no register 64");
    shake_cfi_cfa(info = with_method(), 0, 72, 8);
    expect_mistake(info, "m: there is no register 72");
    shake_cfi_restore_state(info = with_method(), 5);
    expect_mistake(info, "m: no state was remembered before offset 5");
    shake_cfi_cfa(info = with_method(), 9, TOY_SP, 16);
    shake_cfi_cfa(info, 4, TOY_SP, 8);
    shake_cfi_restored(info, 10, 99);
    expect_mistake(info, "m: the frame rule at offset 4 comes after one at 9");

    shake_debuginfo_method(NULL, "m", 0x1000, 32);
    shake_cfi_cfa(NULL, 0, TOY_SP, 8);
    assert_int_equal(shake_jit_register(NULL, 0, NULL), ENOMEM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exactly_the_registered_methods_are_known_whatever_is_packed),
        cmocka_unit_test(a_registration_of_many_methods_goes_as_a_whole),
        cmocka_unit_test(a_stale_id_does_not_withdraw_a_later_method),
        cmocka_unit_test(other_threads_unwind_while_entries_are_replaced),
        cmocka_unit_test(a_child_can_register_whenever_it_was_forked),
        cmocka_unit_test(the_dex_marker_yields_a_register_plus_its_distance),
        cmocka_unit_test(the_perf_map_gets_one_line_a_method_after_those_of_others),
        cmocka_unit_test(the_first_mistake_is_reported_in_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
