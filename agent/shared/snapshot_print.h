/* Prints a snapshot in the form of Android's dumps. Async-signal-safe. */
#pragma once

#include "snapshot.h"

void snapshot_print(const struct snapshot *snapshot, struct buffer *text);

/* What follows the module's path on the line of a native frame. */
void snapshot_print_function(const struct snapshot *snapshot, const struct snapshot_frame *frame,
                             struct buffer *text);

struct crash_note {
    int signal;
    int32_t tid;
    bool is_fault;
    uint64_t fault_address;
};

/* A sentence for a snapshot's remark. */
void snapshot_print_crash(const struct crash_note *crash, struct buffer *text);

void snapshot_print_build_id(const struct file_identity *file, struct buffer *text);
