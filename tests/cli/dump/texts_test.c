/* The reader of saved dumps, against the printer; and the reasons for a refusal to trace. */
#include "unit.h"

#include "agent/shared/snapshot_print.h"
#include "cli/dump/refusal.h"
#include "cli/dump/saved_dump.h"

#include <stdlib.h>
#include <string.h>

enum {
    SEED = 20,
    ROUNDS = 300,
    DEPTH = 12,
};

/* Each starts like the one before it. */
static const char *const paths[] = {"/a", "/a b", "/a b (old)/é", "/a b (old)/é (deleted)"};
static const char *const symbols[] = {NULL, "main", "f(int (*)(char)) const", "operator/"};

static unsigned below(size_t limit)
{
    return (unsigned)((size_t)random() % limit);
}

static void print_random_dump(struct snapshot_frame *frames, unsigned *modules, struct buffer *text)
{
    struct snapshot snapshot = {0};
    snapshot_ref refs[DEPTH];
    for (size_t i = 0; i < DEPTH; i++) {
        modules[i] = below(G_N_ELEMENTS(paths));
        struct snapshot_module module;
        memset(&module, 0, sizeof module);
        module.file.build_id_size = 20;
        module.file.build_id[19] = (uint8_t)modules[i];
        module.path = snapshot_intern_text(&snapshot, paths[modules[i]]);
        frames[i] = (struct snapshot_frame){(uint64_t)random(), below(99), .line = below(9),
                                            .flags = below(4) | (i ? 0 : FRAME_EXACT_PC)};
        frames[i].module = snapshot_intern(&snapshot, &module, sizeof module);
        frames[i].symbol = snapshot_intern_text(&snapshot, symbols[below(G_N_ELEMENTS(symbols))]);
        frames[i].file = below(2) && frames[i].symbol ? snapshot_intern_text(&snapshot, "x.c") : 0;
        refs[i] = snapshot_intern(&snapshot, &frames[i], sizeof *frames);
    }
    struct snapshot_stack stack = {.frames = snapshot_intern(&snapshot, refs, sizeof refs)};
    struct snapshot_thread thread = {.stack = snapshot_intern(&snapshot, &stack, sizeof stack)};
    buffer_add(&snapshot.threads, &thread, sizeof thread);
    snapshot_print(&snapshot, text);
    snapshot_free(&snapshot);
}

static void printed_frames_are_read_back(void **state)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct snapshot_frame printed[DEPTH];
        unsigned modules[DEPTH];
        struct buffer text = {0};
        print_random_dump(printed, modules, &text);
        g_autoptr(GArray) frames = saved_dump_parse(text.bytes, text.size);
        assert_int_equal(frames->len, DEPTH);
        for (size_t i = 0; i < DEPTH; i++) {
            const struct saved_frame *frame = &g_array_index(frames, struct saved_frame, i);
            assert_string_equal(frame->path, paths[modules[i]]);
            assert_int_equal(frame->file.build_id_size, 20);
            assert_int_equal(frame->file.build_id[19], modules[i]);
            assert_int_equal(frame->address, printed[i].address);
            assert_int_equal(frame->is_exact, printed[i].flags & FRAME_EXACT_PC);
            assert_int_equal(frame->has_source, printed[i].file != 0);
        }
        buffer_free(&text);
    }
}

static void frames_of_damaged_text_lie_in_order_within_it(void **state)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct buffer text = {0};
        print_random_dump((struct snapshot_frame[DEPTH]){0}, (unsigned[DEPTH]){0}, &text);
        size_t size = 1 + below(text.size);
        g_autofree char *damaged = g_memdup2(text.bytes, size);
        for (unsigned hits = below(30); hits; hits--)
            damaged[below(size)] = (char)(below(2) ? " ()\n"[below(4)] : (char)below(256));
        g_autoptr(GArray) frames = saved_dump_parse(damaged, size);
        const char *passed = damaged;
        for (guint i = 0; i < frames->len; i++) {
            const struct saved_frame *frame = &g_array_index(frames, struct saved_frame, i);
            assert_true(passed <= frame->line && frame->line + frame->head_size <= frame->marks &&
                        frame->marks <= frame->end && frame->end <= damaged + size);
            passed = frame->end;
        }
        buffer_free(&text);
    }
}

static void refusal_names_the_first_thing_to_change(void **state)
{
    const struct {
        struct trace_rights rights;
        const char *words;
    } cases[] = {
        {{1, false, true, true}, "ptrace_scope is 1"},
        {{2, false, true, true}, "ptrace_scope is 2"},
        {{3, true, true, true}, "ptrace_scope is 3"},
        {{1, false, false, true}, "another user"},
        {{1, false, true, false}, "undumpable"},
        {{2, true, false, false}, "security module"},
        {{0, false, true, true}, "CAP_SYS_PTRACE"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_non_null(strstr(refusal_reason(&cases[i].rights), cases[i].words));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printed_frames_are_read_back),
        cmocka_unit_test(frames_of_damaged_text_lie_in_order_within_it),
        cmocka_unit_test(refusal_names_the_first_thing_to_change),
    };
    srandom(SEED);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
