/* What the agent's constructor has learned about this process. It does not change afterwards. */
#pragma once

#include "agent/shared/site_table.h"
#include "runtime/adapters/adapter.h"

struct agent {
    enum agent_mode mode;
    struct site_table *table; /* null when idle */
    struct run_orders orders;
    const char *module_globs; /* one a line, or null */
    bool stresses_all;
    bool is_thorough;     /* no hit is thinned, except in callbacks */
    uint32_t depth;       /* of a site: the most native frames, and the most managed ones */
    uint32_t rounds;      /* 0 leaves it to the adapter */
    uintptr_t start, end; /* of the agent's own module */
};

extern __attribute__((visibility("hidden"))) struct agent agent;

enum {
    SITE_MAX_DEPTH = 1024 /* the innermost native frames that count */
};

static inline bool agent_is_stressing(void)
{
    return agent.mode == AGENT_GC || agent.mode == AGENT_OOM;
}

static inline bool agent_observes_heap(void)
{
    return agent.mode == AGENT_SITES || agent.mode == AGENT_OOM;
}

static inline bool agent_holds(uintptr_t pc)
{
    return pc >= agent.start && pc < agent.end;
}
