/* Notices the program's reads of the collector's counters. */
#pragma once

/* Call it once Ruby can allocate. It does nothing unless the run is for that. */
void ruby_counters_watch(void);
