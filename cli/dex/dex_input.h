/* Opens what the user names: a .dex or .odex file, or an archive of DEX files, or a mapping. */
#pragma once

#include <glib.h>
#include <stackshake/dex.h>

/* Returns false with `error` filled in if the file is damaged. */
typedef bool dex_visitor(void *context, const struct shake_dex *dex,
                         struct shake_format_error *error);

/* Visits every DEX file in `path`, in the order in which Android loads them. Returns false after
 * saying what is wrong. A file whose only fault is its checksum is still visited. */
bool dex_input_visit(const char *path, dex_visitor *visit, void *context);

/* Returns null after saying what is wrong. */
struct shake_mapping *mapping_input_load(const char *path);
