/* Notices the program's reads of the collector's counters. */
#pragma once

/* Call it at each allocation under CHECK_COUNTERS. */
void python_counters_watch(void);
