/* The tables that `stackshake dex` prints. */
#pragma once

#include <glib.h>
#include <stackshake/dex.h>

/* These two are each a dex_visitor. */
bool list_lines(void *unused, const struct shake_dex *dex, struct shake_format_error *error);
bool list_sizes(void *unused, const struct shake_dex *dex, struct shake_format_error *error);

/* Spells the method as smali does, in `name`, which is reused from method to method. */
const char *method_name(GString *name, const struct shake_dex *dex,
                        const struct shake_dex_method *method);

/* Prints one row for each entry of a map. */
void list_map(const char *method, const struct shake_register_map *map);
