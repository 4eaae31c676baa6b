/* Reads the agent's settings from the environment. */
#include "options.h"

#include <string.h>
#include <unistd.h>

const struct agent_option agent_options[OPTION_COUNT] = {
#define OPTION(id, ...) {"STACKSHAKE_" #id, __VA_ARGS__},
#include "option_table.h"
#undef OPTION
};

/* Reads the environment itself, because shells replace getenv with a function of their own. */
const char *option_text(enum option_id id)
{
    const char *variable = agent_options[id].variable;
    size_t length = strlen(variable);
    for (char **entry = environ; entry && *entry; entry++)
        if (strncmp(*entry, variable, length) == 0 && (*entry)[length] == '=')
            return (*entry)[length + 1] ? *entry + length + 1 : NULL;
    return NULL;
}

bool option_is_on(enum option_id id)
{
    const char *text = option_text(id);
    return text && strcmp(text, "0") != 0;
}

bool option_parse_number(const char *text, uint32_t *number)
{
    uint64_t value = 0;
    for (; *text >= '0' && *text <= '9' && value <= UINT32_MAX; text++)
        value = value * 10 + (uint64_t)(*text - '0');
    *number = (uint32_t)value;
    return *text == '\0' && value >= 1 && value <= UINT32_MAX;
}

uint32_t option_number(enum option_id id, uint32_t otherwise)
{
    const char *text = option_text(id);
    uint32_t number;
    return text && option_parse_number(text, &number) ? number : otherwise;
}
