/* The ways into the unwinder: each picks a walker, and says what to do with the frames. */
#include "capture.h"

#include "helper.h"
#include "rule_walk.h"
#include "stack_hash.h"
#include "thread_stack.h"
#include "unwind/isolation/isolated_call.h"
#include "unwind/space/space.h"
#include "walk.h"

#include <errno.h>

const char *capture_start(void)
{
    int saved_errno = errno;
    thread_stack_start();
    rule_walk_start();
    const char *failure = isolated_call_start();
    errno = saved_errno;
    return failure;
}

const char *capture_start_outside(struct space *space, const struct isolated_library *library)
{
    current_space = space;
    return isolated_call_start_with(library);
}

static void enter_sandbox(const struct isolated_library *library, void *unused)
{
    (void)unused;
    library->enter_sandbox();
}

void capture_enter_sandbox(void)
{
    isolated_call(enter_sandbox, NULL);
    memory_enter_sandbox();
}

struct capture_counters capture_counters(void)
{
    return isolated_library ? *isolated_library->counters : (struct capture_counters){0};
}

struct hasher {
    struct outward_hash state;
    uint64_t last_key;
    bool has_dex_pc;
};

static void hash_frame(void *context, const struct shake_frame *frame, uint32_t depth)
{
    struct hasher *hasher = context;
    if (depth == 0)
        *hasher = (struct hasher){.state.weight = 1};
    uint64_t key = stack_hash_frame_key(frame);
    if (key != GENERATED_CODE_KEY || hasher->last_key != GENERATED_CODE_KEY)
        stack_hash_add_outer(&hasher->state, key);
    hasher->last_key = key;
    hasher->has_dex_pc |= frame->dex_pc != 0;
}

__attribute__((noinline)) struct stack_summary capture_summary_by_walk(const struct call *call,
                                                                       uint32_t max_depth)
{
    struct stack_summary summary = helper_walk(call, NULL, 0);
    if (LIKELY(summary.depth))
        return summary;
    struct hasher hasher = {0};
    struct walk_result result = walk(&(struct walk_request){
        .call = call, .max_depth = max_depth, .visit = hash_frame, .context = &hasher});
    return (struct stack_summary){hasher.state.hash, result.depth, (uint8_t)result.end,
                                  hasher.has_dex_pc};
}

struct stack_summary capture_summary(const struct call *call, uint32_t max_depth)
{
    const struct known_stack *stack = helper_foretell(call);
    if (UNLIKELY(!stack))
        return capture_summary_by_walk(call, max_depth);
    struct stack_summary summary = {stack->id, stack->depth, SHAKE_END_COMPLETE, false};
    helper_release();
    return summary;
}

static void store_frame(void *frames, const struct shake_frame *frame, uint32_t depth)
{
    ((struct shake_frame *)frames)[depth] = *frame;
}

struct walk_result capture_frames(const struct call *call, struct shake_frame *frames, uint32_t max)
{
    uint32_t depth = helper_list(call, frames, max);
    if (depth)
        return (struct walk_result){depth, SHAKE_END_COMPLETE};
    return walk(&(struct walk_request){
        .call = call, .max_depth = max, .visit = store_frame, .context = frames});
}

struct walk_result capture_thread(const struct registers *registers, struct shake_frame *frames,
                                  uint32_t max)
{
    uint8_t page[MIN_PAGE_BYTES];
    return walk(&(struct walk_request){.registers = registers,
                                       .page = page,
                                       .max_depth = max,
                                       .visit = store_frame,
                                       .context = frames});
}
