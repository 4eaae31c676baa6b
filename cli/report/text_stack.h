/* The pieces that a text report is made of: styled lines, and stacks. */
#pragma once

#include "text_report.h"

#define PLAIN NULL
#define BOLD "1"
#define FAINT "2"
#define ALARM "1;31"
#define MANAGED "1;35"
#define LOCATION "36"
#define SOURCE "33"

/* All that may hold users' text is printed here. */
G_GNUC_PRINTF(3, 4)
void put(const struct text_report *report, const char *style, const char *format, ...);

void end_line(const struct text_report *report);
void put_line(const struct text_report *report, const char *style, int indent, const char *text);

/* Prints `limit` lines, and past those the first frames of the user's own. The outermost `known`
 * frames have just been shown in another stack. */
void put_stack(const struct text_report *report, struct result_stack stack, uint32_t limit,
               uint32_t known);

/* Says why a walk stopped, unless it was complete. */
void put_walk_end(const struct text_report *report, const char *end);

void put_site_stack(const struct text_report *report, const struct result_site *site,
                    uint32_t limit);
