/* A stack taken from a callback, for tests to look at afterwards. */
#include "taken.h"

#include "unwind/walk/frame_symbol.h"

struct taken taken;

__attribute__((noinline)) void take_stack(void)
{
    static void *pcs[TAKEN_DEPTH];
    taken.id = shake_stack_id();
    taken.backtrace_depth = shake_backtrace(pcs, TAKEN_DEPTH);
    taken.depth = shake_capture(NULL, taken.frames, sizeof *taken.frames, TAKEN_DEPTH, &taken.end);
}

const char *taken_name(int index)
{
    static char name[256];
    return index < taken.depth && frame_symbol(&taken.frames[index], name, sizeof name, NULL) ? name
                                                                                              : "";
}
