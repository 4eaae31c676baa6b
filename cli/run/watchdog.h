/* The time limit of `stackshake run`. */
#pragma once

/* Forks, and returns only in the child, which is to become the command. The parent passes signals
 * on and ends as the command does. Once the time is up, it dumps the command and all its
 * descendants, kills them, and exits 124. */
void watchdog_start(double seconds);
