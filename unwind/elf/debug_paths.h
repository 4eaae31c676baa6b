/* Where a module's separate debug file may be, in the order in which gdb looks. The isolated
 * library and symbols/ both hold it. Each function returns false if it has no path to offer. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool debug_path_by_build_id(char path[PATH_MAX], const uint8_t *id, size_t size);

enum {
    DEBUG_LINK_FOLDERS = 3
};

/* For the file name in a module's .gnu_debuglink. `folder` counts up to DEBUG_LINK_FOLDERS. */
bool debug_path_by_link(char path[PATH_MAX], const char *module_path, const char *name,
                        size_t folder);
