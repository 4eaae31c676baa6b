/* Puts a finding's stacks in the order of events, each with its heading, for every form of report.
 */
#pragma once

#include "cli/results/results.h"

struct chapter {
    char *heading; /* safe to print */
    struct result_stack stack;
    const char *end;                /* as in result_site, or null */
    const struct result_site *site; /* of an injection, or null */
    bool is_effect;                 /* it follows the injections */
};

/* An array of struct chapter. Of an oom finding's allocations it has only the first. */
GArray *story_of(const struct results *results, const struct result_finding *finding);

/* The chapter of one of its injections. Free the heading with g_free. */
struct chapter story_injection(const struct results *results, const struct result_finding *finding,
                               uint32_t index);

/* The paragraph that ends a finding, or null. It may hold users' bytes. */
const char *story_advice(const struct result_finding *finding);

/* Whether it blames collections but names no lost object. Then this follows their stacks. */
bool story_lacks_object(const struct result_finding *finding);
#define STORY_WITHOUT_OBJECT                                                                       \
    "The lost object may have been made earlier: look for one that was still in use here, but "    \
    "that the collector could not see."

/* The innermost frame of the user's that has a file and a line, or null. */
const struct result_frame *story_line_of(const struct results *results, struct result_stack stack);

/* The one such frame to show a finding at, or null. */
const struct result_frame *story_main_line(const struct results *results,
                                           const struct result_finding *finding);

/* The rest of a path that lies beneath the current folder; else all of it. */
const char *story_relative_path(const char *path);
