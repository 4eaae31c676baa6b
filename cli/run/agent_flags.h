/* Makes flags of the agent's option table, and hands their values on as variables. */
#pragma once

#include "agent/shared/options.h"

#include <glib.h>

/* Adds the rows that `command`, one of enum option_commands, takes. Parsing a flag sets its
 * variable in this process's environment, where option_text and its kin find it. */
void agent_flags_add(GOptionContext *context, unsigned command);

/* The reverse: adds the flags that would give the setting its present value. */
void agent_flags_spell(GStrvBuilder *words, enum option_id id);

/* Parses `argv` up to "--" or the first word that is no flag. Returns the command that follows,
 * which points into `argv`, or says why not and returns null. */
char **agent_flags_parse(GOptionContext *context, int argc, char **argv);

/* The flags that agent_flags_parse has read, as they were typed; null if it was not called. */
char *const *agent_flags_given(void);
