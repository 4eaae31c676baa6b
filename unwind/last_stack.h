/* Tier 1: each thread remembers its last stack, and walks only the frames that are new.
 *
 * Both functions fail unless the whole stack lies on the thread's own, has simple rules, is at most
 * CAPTURE_REMEMBERED_DEPTH deep and is complete. They also fail when they interrupt each other.
 * The caller then takes a careful walk. */
#pragma once

#include "capture.h"

/* On failure the depth is 0. */
struct stack_summary last_stack_summary(const struct call_site *site);

/* Stores up to `max` return addresses and returns their number, or 0. */
uint32_t last_stack_backtrace(const struct call_site *site, void **pcs, uint32_t max);

/* Makes this thread's next capture walk every frame, so that a benchmark can time tier 2. */
void last_stack_forget(void);
