/* Hands out the sites of a site table one at a time, without a copy of each whole stack. */
#pragma once

#include "table_names.h"

struct site_stream;

/* Names every frame of `sites`, which table_sites gave. `sites` and the table must outlive the
 * stream. */
struct site_stream *site_stream_new(const struct site_table *table, const GPtrArray *sites,
                                    struct table_names *names);
void site_stream_free(struct site_stream *stream);

/* It can be read once. */
struct site_source site_stream_source(struct site_stream *stream);
