/* Compares the unwinder with glibc's backtrace, which uses libgcc's. */
#include "reference.h"

#include "unwind/walk/capture.h"
#include "unwind/walk/helper.h"
#include "unwind/walk/stack_hash.h"

#include <execinfo.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    DEPTH = 4096
};

static __thread void *ours[DEPTH], *expected[DEPTH];
static __thread struct shake_frame frames[DEPTH];

static uint64_t hash_of(const struct shake_frame *frame, int count)
{
    uint64_t hash = 0;
    while (count-- > 0)
        hash = stack_hash_add_inner(hash, stack_hash_frame_key(&frame[count]));
    return hash;
}

__attribute__((noinline)) bool stack_matches_reference(void)
{
    /* Only the first capture meets a stack other than its own, so the two take turns. */
    static __thread bool id_comes_first;
    id_comes_first = !id_comes_first;
    uint64_t id = id_comes_first ? capture_summary(THIS_CALL(), DEPTH).id : 0;
    int count = shake_backtrace(ours, DEPTH);
    id = id_comes_first ? id : capture_summary(THIS_CALL(), DEPTH).id;

    /* This goes by the last stack, however shallow. */
    int listed = (int)capture_frames(THIS_CALL(), frames, DEPTH).depth;
    uint64_t listed_id = hash_of(frames, listed);

    enum shake_end end;
    int frame_count = shake_capture(NULL, frames, sizeof *frames, DEPTH, &end);
    int expected_count = backtrace(expected, DEPTH);

    /* The first pc is each call's own. */
    bool matches = count == expected_count && frame_count == count && end == SHAKE_END_COMPLETE &&
                   id == hash_of(frames + 1, count - 1) && id == listed_id;
    for (int i = 1; matches && i < count; i++)
        matches = ours[i] == expected[i] && frames[i].pc == (uintptr_t)expected[i];
    if (!matches) {
        dprintf(STDERR_FILENO, "ours (%d frames, %s):\n", frame_count, shake_end_name(end));
        backtrace_symbols_fd(ours, count, STDERR_FILENO);
        dprintf(STDERR_FILENO, "expected:\n");
        backtrace_symbols_fd(expected, expected_count, STDERR_FILENO);
    }
    const char *fault = helper_last_stack() ? last_stack_check(helper_last_stack()) : NULL;
    if (fault)
        dprintf(STDERR_FILENO, "the last stack: %s\n", fault);
    return matches && !fault;
}
