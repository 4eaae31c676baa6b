/* The formats of `stackshake report` that programs and browsers read. */
#pragma once

#include "cli/results/results.h"

void folded_write(const struct results *results, FILE *stream);
void pprof_write(const struct results *results, FILE *stream);
void junit_write(const struct results *results, FILE *stream);
void html_write(const struct results *results, FILE *stream);
void sarif_write(const struct results *results, FILE *stream);
void github_write(const struct results *results, FILE *stream);
