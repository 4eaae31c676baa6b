/* Snapshots: interning, the encoded form, and the names of signals. */
#include "unit.h"

#include "agent/shared/dump_protocol.h"
#include "agent/shared/snapshot_print.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    SEED = 6,
    ROUNDS = 2000,
};

static unsigned below(unsigned limit)
{
    return (unsigned)random() % limit;
}

static snapshot_ref random_text(struct snapshot *snapshot)
{
    char text[12] = "";
    for (size_t i = 0, length = below(sizeof text); i < length; i++)
        text[i] = (char)(1 + below(255));
    return snapshot_intern_text(snapshot, text);
}

static snapshot_ref random_stack(struct snapshot *snapshot)
{
    snapshot_ref frames[4];
    size_t depth = below(5);
    for (size_t i = 0; i < depth; i++) {
        struct snapshot_module module = {.path = random_text(snapshot)};
        struct snapshot_frame frame = {.address = below(1000), .flags = below(32)};
        frame.module = snapshot_intern(snapshot, &module, sizeof module);
        frame.symbol = frame.function = random_text(snapshot);
        frame.file = random_text(snapshot);
        frames[i] = snapshot_intern(snapshot, &frame, sizeof frame);
    }
    struct snapshot_stack stack = {.lock = below(2), .owner = (int)below(2)};
    stack.lock_kind = random_text(snapshot);
    stack.global_lock = random_text(snapshot);
    stack.frames = snapshot_intern(snapshot, frames, depth * sizeof *frames);
    return snapshot_intern(snapshot, &stack, sizeof stack);
}

static void fill_randomly(struct snapshot *snapshot)
{
    snapshot->header.time = (uint64_t)random() * 2;
    snapshot->header.command_line = random_text(snapshot);
    for (unsigned i = 0, count = below(6); i < count; i++) {
        struct snapshot_thread thread = {.tid = (int)i + 1, .state = 'S', .deadlock = below(3)};
        thread.name = random_text(snapshot);
        thread.stack = random_stack(snapshot);
        thread.waits_for = below(count + 2);
        buffer_add(&snapshot->threads, &thread, sizeof thread);
    }
}

static void equal_bytes_and_no_others_share_a_reference(void **state)
{
    static snapshot_ref refs[50000];
    struct snapshot snapshot = {0};
    char text[16];
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < sizeof refs / sizeof *refs; i++) {
            snprintf(text, sizeof text, "%zu", i);
            snapshot_ref ref = snapshot_intern_text(&snapshot, text);
            assert_string_equal(snapshot_text(&snapshot, ref), text);
            if (pass)
                assert_int_equal(ref, refs[i]);
            refs[i] = ref;
        }
    }
    snapshot_free(&snapshot);
}

static void decoded_snapshot_prints_the_same_without_control_bytes(void **state)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct snapshot sent = {0}, received = {0};
        struct buffer message = {0}, before = {0}, after = {0};
        fill_randomly(&sent);
        snapshot_encode(&sent, &message);
        assert_false(snapshot_decode(&received, message.bytes, below((unsigned)message.size)));
        assert_true(snapshot_decode(&received, message.bytes, message.size));
        snapshot_print(&sent, &before);
        snapshot_print(&received, &after);
        assert_string_equal(before.bytes, after.bytes);
        for (size_t i = 0; i < after.size; i++)
            assert_true((unsigned char)after.bytes[i] >= ' ' || after.bytes[i] == '\n');

        char date[32];
        strftime(date, sizeof date, " at %F %T ", gmtime(&(time_t){(time_t)sent.header.time}));
        assert_non_null(strstr(after.bytes, date));

        snapshot_free(&sent);
        snapshot_free(&received);
        buffer_free(&message);
        buffer_free(&before);
        buffer_free(&after);
    }
}

/* The buffers are moved to the heap, where AddressSanitizer sees their ends. */
static void print_from_heap(const struct snapshot *snapshot, struct buffer *text)
{
    struct snapshot exact = *snapshot;
    exact.pool.bytes = malloc(exact.pool.size + 1);
    exact.threads.bytes = malloc(exact.threads.size + 1);
    memcpy(exact.pool.bytes, snapshot->pool.bytes ?: "", exact.pool.size);
    memcpy(exact.threads.bytes, snapshot->threads.bytes ?: "", exact.threads.size);
    snapshot_print(&exact, text);
    free(exact.pool.bytes);
    free(exact.threads.bytes);
}

static void damaged_message_is_refused_or_printed_to_its_end(void **state)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct snapshot sent = {0}, received = {0};
        struct buffer message = {0}, text = {0};
        fill_randomly(&sent);
        snapshot_encode(&sent, &message);
        for (unsigned hits = 1 + below(20); hits; hits--)
            message.bytes[below((unsigned)message.size)] = (char)(below(2) ? below(256) : 4);
        if (snapshot_decode(&received, message.bytes, message.size)) {
            print_from_heap(&received, &text);
            assert_non_null(strstr(text.bytes, "\n----- end "));
        }
        snapshot_free(&sent);
        snapshot_free(&received);
        buffer_free(&message);
        buffer_free(&text);
    }
}

static void signals_are_known_by_name_and_number(void **state)
{
    const struct {
        const char *text;
        int signal;
    } good[] = {{"QUIT", SIGQUIT},        {"sigusr1", SIGUSR1},         {"12", SIGUSR2},
                {"RTMIN", SIGRTMIN},      {"SIGRTMIN+2", SIGRTMIN + 2}, {"none", 0},
                {"RTMAX-1", SIGRTMAX - 1}};
    const char *const bad[] = {"",   "SIG",     "0",        "-3",       "3x",  "KILL",      "URG",
                               "33", "RTMIN-1", "RTMIN+31", "RTMAX-54", "999", "4294967299"};
    int signal;
    for (size_t i = 0; i < sizeof good / sizeof *good; i++) {
        assert_true(dump_signal_parse(good[i].text, &signal));
        assert_int_equal(signal, good[i].signal);
    }
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_false(dump_signal_parse(bad[i], &signal));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_bytes_and_no_others_share_a_reference),
        cmocka_unit_test(decoded_snapshot_prints_the_same_without_control_bytes),
        cmocka_unit_test(damaged_message_is_refused_or_printed_to_its_end),
        cmocka_unit_test(signals_are_known_by_name_and_number),
    };
    srandom(SEED);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
