/* Gives every run the same standard input. A file is opened anew for each. A pipe is read as far as
 * some run wants it, and remembered. A terminal is not read at all. */
#pragma once

#include <poll.h>
#include <stddef.h>

struct run_input {
    int pipe;    /* to the run, or -1 */
    size_t sent; /* of what has been remembered */
};

/* Returns the descriptor that the run gets and the caller closes, or -1 with errno set. */
int run_input_open(struct run_input *input);

/* What to wait for before calling run_input_pump. */
struct pollfd run_input_wait(const struct run_input *input);
void run_input_pump(struct run_input *input);

void run_input_close(struct run_input *input);
