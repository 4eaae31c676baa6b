/* Prints stacks, top sites and findings for people. Users' text cannot send terminal escapes. */
#pragma once

#include "cli/results/site_weight.h"

#include <stdio.h>

struct text_report {
    FILE *stream;
    const struct results *results;
    bool colour;
    bool is_verbose; /* no frame is folded or left out */
};

#define VERBOSE_HELP "Show every frame of a stack, the runtime's own too"

/* Uses colour if `stream` is a terminal and NO_COLOR is unset or empty. */
struct text_report text_report_on(FILE *stream, const struct results *results, bool is_verbose);

/* The lines of a top site's stack past the C library's frames. It gets one more if that ends it. */
enum {
    TOP_SITE_FRAMES = 10
};

/* The `count` heaviest sites, without those that hold nothing if that is what weighs. */
void text_report_top_sites(const struct text_report *report, size_t count, enum site_weight weight);

/* Its story (story.h), the dump or the command's last lines, the advice and the replay command. */
void text_report_finding(const struct text_report *report, size_t index);
/* The same as plain text. Free it with g_free. */
char *text_report_finding_text(const struct results *results, size_t index);
void text_report_findings(const struct text_report *report);

/* Where the program calls abort after a failed allocation. Returns whether it does. */
bool text_report_aborts(const struct text_report *report);

/* What was run and how much of it was stressed, the top sites, and all findings. `lead` takes the
 * place of the totals, unless it is null. */
void text_report_all(const struct text_report *report, const char *lead, size_t top_count,
                     enum site_weight weight);
