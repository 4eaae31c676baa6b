/* The careful walk: any stack, any kind of frame, every read checked. */
#pragma once

#include "capture.h"
#include "unwind/space/stack_reader.h"

/* Takes the frames in order. When a walk has to start over, the depth is 0 again. */
typedef void frame_visitor(void *context, const struct shake_frame *frame, uint32_t depth);

struct walk_request {
    /* Where it starts: at a call of this thread, or else at an interrupted instruction. */
    const struct call *call;
    const struct registers *registers;

    uint8_t *page; /* room for one, if the stack is another thread's */
    uint32_t max_depth;
    frame_visitor *visit;
    void *context;
};

struct walk_result walk(const struct walk_request *request);
