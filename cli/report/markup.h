/* Writes XML and HTML in which users' text stays text. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* As fprintf, but every argument is escaped. Strings must have passed safe_text. */
G_GNUC_PRINTF(2, 3) void markup_printf(FILE *stream, const char *format, ...);
