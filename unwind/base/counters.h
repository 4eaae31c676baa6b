/* How often this process has done the costly things that walks put off. */
#pragma once

#include <stdint.h>

struct capture_counters {
    uint64_t maps_parses;
    uint64_t decompressions; /* of mini-debug-info */
};

/* The isolated library counts here; capture_counters gives a copy. */
extern struct capture_counters counters;
