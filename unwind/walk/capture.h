/* The ways into the unwinder, for the public functions and for the agent. All of them keep the
 * promises at the top of <stackshake/unwind.h>. */
#pragma once

#include "unwind/base/counters.h"
#include "unwind/base/registers.h"
#include "unwind/modules/module.h"

#include <stackshake/unwind.h>
#include <stdbool.h>

/* Loads the isolated library and notes which modules are permanent. Call it once, from a
 * constructor; the loader calls malloc meanwhile. Until it has succeeded, every walk ends with
 * SHAKE_END_NOT_READY after one frame. Returns null, or the reason for its failure. */
const char *capture_start(void);

/* Starts the unwinder on another process or a core instead, for good. `library` is linked in. Only
 * capture_thread may then be used. */
struct isolated_library;
struct space;
const char *capture_start_outside(struct space *space, const struct isolated_library *library);

/* Tells the unwinder that a seccomp filter is about to be installed. It opens no
 * file afterwards. */
void capture_enter_sandbox(void);

/* No walk goes deeper. An 8 MiB stack holds half as many of the smallest frames. */
enum {
    CAPTURE_MAX_DEPTH = 1 << 20
};

/* The last stack is remembered up to this depth. */
enum {
    CAPTURE_REMEMBERED_DEPTH = 1024
};

/* What the agent needs of a stack at every allocation. It is returned in two registers. */
struct stack_summary {
    uint64_t id; /* as shake_stack_id */
    uint32_t depth;
    uint8_t end;     /* enum shake_end */
    bool has_dex_pc; /* some frame has one; `id` leaves it out, since it is an address */
};

/* Hashes the calling thread's stack from `call` outwards, up to `max_depth` frames, which is at
 * least CAPTURE_REMEMBERED_DEPTH. This is the path that every allocation takes. */
struct stack_summary capture_summary(const struct call *call, uint32_t max_depth);

/* The second half of capture_summary, for a caller that has inlined the first (helper_foretell). */
struct stack_summary capture_summary_by_walk(const struct call *call, uint32_t max_depth);

struct walk_result {
    uint32_t depth;
    enum shake_end end;
};

/* Lists the same frames as capture_summary hashes, innermost first. */
struct walk_result capture_frames(const struct call *call, struct shake_frame *frames,
                                  uint32_t max);

/* Lists the frames of any thread of the current space, from an exact pc. Only pc and sp must be
 * known; the walk ends with SHAKE_END_NEEDS_REGISTER if it misses another one. The thread may run
 * or exit meanwhile, which spoils the result but does no harm. Needs 6 KiB of stack. */
struct walk_result capture_thread(const struct registers *registers, struct shake_frame *frames,
                                  uint32_t max);

struct capture_counters capture_counters(void);
