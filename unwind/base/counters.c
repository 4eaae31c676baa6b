/* What capture_counters reports. */
#include "counters.h"

struct capture_counters counters;
