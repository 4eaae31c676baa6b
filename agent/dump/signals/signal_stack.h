/* Gives each thread an alternate signal stack, without which a stack overflow cannot be caught.
 * The program is not shown it, and may replace it with its own. */
#pragma once

/* For the constructor. It covers the calling thread and those that pthread_create starts later. */
void signal_stack_start(void);

/* Threads that start afterwards get none. */
void signal_stack_stop(void);
