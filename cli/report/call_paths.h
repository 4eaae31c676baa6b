/* The sites as paths of function names, in the order in which a flame graph lays them out. */
#pragma once

#include "cli/results/results.h"

/* Stands for all frames of one function, whatever their line or offset. */
struct call_label {
    char *name;   /* safe to print */
    char *origin; /* its module, or its file if it is managed; may be empty */
    enum result_frame_kind kind;
};

struct call_paths {
    GArray *labels;           /* of struct call_label, sorted by name */
    uint32_t *label_of_frame; /* an index into `labels` for each frame of the results */
    GPtrArray *sites;         /* of struct result_site *, sorted by path, callers first */
};

struct call_paths call_paths_of(const struct results *results);
void call_paths_free(struct call_paths *paths);

/* The label `level` calls in from the outermost frame. */
static inline uint32_t call_paths_label(const struct call_paths *paths,
                                        const struct result_site *site, uint32_t level)
{
    return paths->label_of_frame[site->stack.frames[site->stack.depth - 1 - level]];
}

/* How many outer levels two sites have in common. */
uint32_t call_paths_shared(const struct call_paths *paths, const struct result_site *a,
                           const struct result_site *b);
