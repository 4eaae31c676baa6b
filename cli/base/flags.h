/* Parses a subcommand's flags, and answers --help. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Takes the flags out of the arguments. `subcommand` is "report" or "dex maps", as messages and the
 * help call it. On bad usage, says why and returns false. */
bool flags_parse(GOptionContext *context, const char *subcommand, int *argc, char ***argv);
