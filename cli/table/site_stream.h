/* Hands out the sites of a site table one at a time, without a copy of each whole stack. */
#pragma once

#include "table_names.h"

struct site_stream;

/* `sites`, which table_sites gave, and the table must outlive the stream. Free it with g_free. */
struct site_stream *site_stream_new(const struct site_table *table, const GPtrArray *sites,
                                    struct table_names *names);

/* It can be read once, and names frames as it comes to them. */
struct site_source site_stream_source(struct site_stream *stream);
