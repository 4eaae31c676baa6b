/* Reads every thread of the process into a snapshot. For the daemon thread. */
#pragma once

#include "agent/shared/snapshot.h"

#include <sys/types.h>

struct dump_request {
    uint64_t token; /* of `stackshake dump`; with 0 the dump is printed */
    pid_t tid;      /* the thread that got the signal */
    int fatal_signal;
    const void *fault_address; /* if `is_fault` */
    bool is_fault;
};

void survey_take(struct snapshot *snapshot, const struct dump_request *request);
