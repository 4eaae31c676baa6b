/* Reads every thread of another process or a core into a snapshot. */
#pragma once

#include "agent/shared/snapshot.h"
#include "unwind/space/space.h"

#include <time.h>

struct outside_subject {
    struct space *space;
    pid_t pid;
    time_t time;
    const char *command_line;
    const char *remark; /* whole lines */
};

/* Fills an empty snapshot, as an agent would. Returns null, or a static text that says why not. */
const char *outside_survey_take(const struct outside_subject *subject, struct snapshot *snapshot);
