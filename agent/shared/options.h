/* The agent's settings. Each is a STACKSHAKE_* variable, and a flag of the subcommands that take
 * it. The command sets the variables; the agent reads them in its constructor. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum option_commands {
    FOR_GC = 1 << 0,
    FOR_OOM = 1 << 1,
    FOR_SITES = 1 << 2,
    FOR_RUN = 1 << 3,
    FOR_STRESS = FOR_GC | FOR_OOM,
    FOR_ALL = FOR_GC | FOR_OOM | FOR_SITES | FOR_RUN,
};

enum option_type {
    OPTION_IS_SWITCH, /* on unless unset, empty or "0" */
    OPTION_IS_NUMBER, /* a whole number from 1 */
    OPTION_IS_TEXT,
    OPTION_IS_PATH, /* the command makes it absolute */
    OPTION_IS_LIST, /* the flag may be repeated; the variable has one item per line */
};

enum option_id {
#define OPTION(id, ...) OPTION_##id,
#include "option_table.h"
#undef OPTION
    OPTION_COUNT
};

struct agent_option {
    const char *variable;
    const char *flag; /* without the dashes */
    enum option_type type;
    unsigned commands;    /* enum option_commands */
    const char *argument; /* as --help shows it */
    const char *help;
};

extern const struct agent_option agent_options[OPTION_COUNT];

/* These read the environment, and neither allocate nor lock. An empty variable counts as unset. */
const char *option_text(enum option_id id); /* null if unset */
bool option_is_on(enum option_id id);
uint32_t option_number(enum option_id id, uint32_t otherwise);

/* Whether `text` is a value for an OPTION_IS_NUMBER. */
bool option_parse_number(const char *text, uint32_t *number);
