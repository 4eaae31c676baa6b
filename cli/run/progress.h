/* One line on a terminal that tells what long work is doing. A log gets one now and then. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Names the work from now on. */
__attribute__((format(printf, 1, 2))) void progress_stage(const char *format, ...);

/* Draws the line, if the work has been long and it is time to. */
void progress_tick(uint32_t injections);

/* Takes the line away. Call it before printing anything. */
void progress_clear(void);

/* The same, before the command's own output. A line that it leaves open is not drawn over. */
void progress_make_way(bool ends_line);
