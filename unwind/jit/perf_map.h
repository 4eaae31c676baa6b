/* Names of generated code from /tmp/perf-PID.map, which has a line "START SIZE NAME" for each. */
#pragma once

#include "unwind/base/range_map.h"
#include "unwind/elf/symbol_table.h"

/* Adds the whole lines of `text`, which it may change, and returns how many bytes they take. A line
 * replaces the earlier ones that it overlaps, since that memory has been used again. */
size_t perf_map_parse(struct range_map *map, char *text, size_t size);
void perf_map_clear(struct range_map *map);

/* Catches up with this process's file, then looks the address up. */
bool perf_map_find(uintptr_t address, struct found_symbol *found);
