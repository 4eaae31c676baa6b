/* The thunks of entry_points.h. Thunk N serves entry_thunk_targets[N]. */
#pragma once

#include "entry_points.h"

/* Nokogiri, one of the larger extensions, has about 300 methods. */
#define ENTRY_THUNK_COUNT 4096
#define ENTRY_THUNK_BYTES 16

struct entry_target {
    void *function;
    entry_handler *handler;
};

#pragma GCC visibility push(hidden)
extern const char entry_thunks[ENTRY_THUNK_COUNT][ENTRY_THUNK_BYTES];
extern struct entry_target entry_thunk_targets[ENTRY_THUNK_COUNT];
#pragma GCC visibility pop
