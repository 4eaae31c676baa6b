/* Turns a site table's stacks into named frames of a `struct results`. One of these serves all the
 * runs of a command, so each module is read once and each frame is named once. */
#pragma once

#include "agent/shared/site_table.h"
#include "cli/results/results.h"

struct table_names;

struct table_names *table_names_new(struct results *results);
void table_names_free(struct table_names *names);

/* The calls that were inlined at a frame, and the frame itself. Good until the next call. */
struct result_stack table_names_frame(struct table_names *names, const struct site_table *table,
                                      struct table_frame *frame);

/* The result is good until the next call. */
struct result_stack table_names_stack(struct table_names *names, const struct site_table *table,
                                      table_ref stack);

/* The same, but beyond the C library's frames and `count` more, native frames that are not the
 * user's own get only a module and an offset. That saves reading modules for frames that will not
 * be printed. */
struct result_stack table_names_inner_frames(struct table_names *names,
                                             const struct site_table *table, table_ref stack,
                                             uint32_t count);

struct result_site table_names_site(const struct table_site *site, struct result_stack stack);

/* Adds the site to the results, unless it is there already, and returns it. Naming takes most of
 * the time, so a site that nobody will look at can go without its stack. */
struct result_site *table_names_add_site(struct table_names *names, const struct site_table *table,
                                         const struct table_site *site, bool with_stack);

/* The name of the variable at which a frame stands, else its module and offset. It is interned. */
const char *table_names_variable(struct table_names *names, const struct site_table *table,
                                 const struct table_frame *frame);
