/* Puts frames and modules into the site table, once each, with all that the command will need to
 * name them when the process is gone. A result is 0 if the table is full. */
#pragma once

#include "agent.h"

enum {
    RECORDED_FLAGS = SHAKE_FRAME_EXACT_PC | SHAKE_FRAME_GUESSED | TABLE_FRAME_TAIL_CALL
};

uint64_t frame_record_generated_key(const struct shake_frame *frame, struct managed_name *scratch);

/* The key of the record that frame_record_native gives. `frame_key` is its stack_hash_frame_key. */
static inline uint64_t frame_record_key(const struct shake_frame *frame, uint64_t frame_key,
                                        struct managed_name *scratch)
{
    return frame->flags & SHAKE_FRAME_GENERATED ? frame_record_generated_key(frame, scratch)
                                                : frame_key + (frame->flags & RECORDED_FLAGS);
}

table_ref frame_record_native(const struct shake_frame *frame, uint64_t record_key,
                              struct managed_name *scratch);

/* A frame that stands exactly at `address` in a module, to have a function or a variable named. */
table_ref frame_record_at(uintptr_t address, uint32_t flags, struct managed_name *scratch);

table_ref frame_record_managed(const struct managed_name *name);
