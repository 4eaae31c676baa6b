/* The sites that earlier runs have passed. docs/formats.md describes the file. */
#pragma once

#include "results.h"

struct seen_list;

/* `mode` is "gc" or "oom": passing one says nothing about the other. A missing file is an empty
 * list. Returns null after saying what is wrong. */
struct seen_list *seen_list_load(const char *path, const char *mode);
void seen_list_free(struct seen_list *list);

bool seen_list_has(const struct seen_list *list, uint64_t site);

/* Adds the sites that passed to the file, and removes those that failed. What other processes have
 * added meanwhile is kept. On failure, says why and leaves the file as it was. */
bool seen_list_update(const char *path, const struct results *results);
