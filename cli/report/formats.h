/* The formats of `stackshake report` that programs and browsers read. */
#pragma once

#include "cli/results/site_weight.h"

void folded_write(const struct results *results, enum site_weight weight, FILE *stream);
/* `weight` is the one that pprof shows first. */
void pprof_write(const struct results *results, enum site_weight weight, FILE *stream);
void junit_write(const struct results *results, FILE *stream);
void sarif_write(const struct results *results, FILE *stream);
void github_write(const struct results *results, FILE *stream);

struct html_page {
    const struct results *results;
    enum site_weight weight; /* the one that it shows first */
    const char *change;      /* of a diff, as growth_between gives them; else null */
    const GArray *declines;
};

void html_write(const struct html_page *page, FILE *stream);
