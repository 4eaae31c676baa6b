/* The functions of <stackshake/unwind.h>, and the library's constructor. */
#include <stackshake/unwind.h>

#include "helper.h"
#include "module_table.h"
#include "walk.h"

#include <string.h>

/* A walk from THIS_CALL() needs this function's frame, so its last call must not be a jump. */
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

__attribute__((constructor)) static void start(void)
{
    capture_start();
}

static uint32_t depth_limit(int max)
{
    return max < 0 ? 0 : max > CAPTURE_MAX_DEPTH ? CAPTURE_MAX_DEPTH : (uint32_t)max;
}

static void store_pc(void *pcs, const struct shake_frame *frame, uint32_t depth)
{
    ((void **)pcs)[depth] = (void *)frame->pc;
}

__attribute__((noinline)) static uint32_t backtrace_by_walk(const struct call *call, void **pcs,
                                                            uint32_t max)
{
    uint32_t depth = helper_walk(call, pcs, max).depth;
    if (LIKELY(depth))
        return depth < max ? depth : max;
    return walk(&(struct walk_request){
                    .call = call, .max_depth = max, .visit = store_pc, .context = pcs})
        .depth;
}

int shake_backtrace(void **pcs, int max)
{
    uint32_t depth = depth_limit(max);
    const struct call *call = THIS_CALL();
    const struct known_stack *stack = helper_foretell(call);
    if (LIKELY(stack)) {
        depth = stack->depth < depth ? stack->depth : depth;
        known_stack_copy_pcs(stack, pcs, depth);
        helper_release();
    } else {
        depth = backtrace_by_walk(call, pcs, depth);
    }
    KEEP_FRAME();
    return (int)depth;
}

uint64_t shake_stack_id(void)
{
    uint64_t id;
    const struct call *call = THIS_CALL();
    const struct known_stack *stack = helper_foretell(call);
    if (LIKELY(stack)) {
        id = stack->id;
        helper_release();
    } else {
        id = capture_summary_by_walk(call, CAPTURE_MAX_DEPTH).id;
    }
    KEEP_FRAME();
    return id;
}

/* The caller's structure may be of an older or a newer size than ours. */
static void copy_out(void *to, size_t their_size, const void *from, size_t our_size)
{
    size_t common = their_size < our_size ? their_size : our_size;
    memcpy(to, from, common);
    memset((char *)to + common, 0, their_size - common);
}

struct frame_array {
    char *bytes;
    size_t frame_size;
};

static void store_frame(void *context, const struct shake_frame *frame, uint32_t depth)
{
    const struct frame_array *array = context;
    copy_out(array->bytes + depth * array->frame_size, array->frame_size, frame, sizeof *frame);
}

int shake_capture(const void *context, struct shake_frame *frames, size_t frame_size, int max,
                  enum shake_end *end)
{
    struct frame_array array = {(char *)frames, frame_size};
    struct registers registers;
    if (context)
        registers_from_context(&registers, context);
    struct walk_result result = walk(&(struct walk_request){.call = context ? NULL : THIS_CALL(),
                                                            .registers = &registers,
                                                            .max_depth = depth_limit(max),
                                                            .visit = store_frame,
                                                            .context = &array});
    if (end)
        *end = result.end;
    return (int)result.depth;
}

int shake_locate(const struct shake_frame *frame, struct shake_location *location,
                 size_t location_size)
{
    const struct module *module = module_of_frame(frame);
    struct shake_location found = {.offset = frame->pc};
    if (module)
        found = (struct shake_location){module->path, frame->pc - module->bias,
                                        module->file.build_id, module->file.build_id_size};
    copy_out(location, location_size, &found, sizeof found);
    return module != NULL;
}
