/* What a sanitizer has reported in a run. */
#pragma once

#include "stress.h"

/* It lasts as long as the results. */
struct sanitizer_report {
    const char *text;          /* null if there is none */
    struct result_stack stack; /* from the first frame outside the sanitizer; may be empty */
};

/* The run's first error that the usual run lacks. Leaks and a call of abort are none. */
struct sanitizer_report sanitizer_report_of_error(const struct stress *stress,
                                                  const struct run *run);

/* The text of LeakSanitizer's list of leaks, or null. */
const char *sanitizer_report_of_leaks(const struct stress *stress, const struct run *run);
