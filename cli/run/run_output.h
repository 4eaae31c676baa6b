/* Takes in what a run prints. Every run writes to pipes, so all of them behave alike. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    RUN_STDOUT,
    RUN_STDERR,
    RUN_STREAMS,
};

struct run_output {
    int pipes[RUN_STREAMS];      /* -1 after the end */
    bool is_shown;               /* it is passed on as it comes */
    GString *start[RUN_STREAMS]; /* the first megabyte or so of each */
    GString *tail;               /* the last of both, as they came */
    uint32_t stdout_checksum;
    uint64_t stdout_size;
};

/* Stores the descriptors that the run gets and the caller closes. Returns false with errno set. */
bool run_output_open(struct run_output *output, bool is_shown, int ends[RUN_STREAMS]);

/* Reads what is waiting in one stream. */
void run_output_pump(struct run_output *output, int stream);

bool run_output_is_open(const struct run_output *output);
void run_output_close(struct run_output *output);
void run_output_free(struct run_output *output);

/* Whether `start` lacks some of it. */
bool run_output_is_cut(const struct run_output *output);

/* Passes on a run's output after all. */
void run_output_show(const struct run_output *output);

bool run_output_same_stdout(const struct run_output *one, const struct run_output *other);

/* The first line of a runtime's own crash report, a newly failed test's, or else the last lines.
 * Free it with g_free. */
char *run_output_ending(const struct run_output *output, const struct run_output *usual);

/* Quotes the first line of standard output that differs, from both. Free it with g_free. */
char *run_output_difference(const struct run_output *output, const struct run_output *usual);
