/* Makes flags of the agent's option table. */
#include "agent_flags.h"

#include "agent/shared/dump_protocol.h"
#include "cli/base/flags.h"
#include "cli/base/message.h"
#include "cli/dex/dex_input.h"

#include <string.h>

static bool given[OPTION_COUNT];

static enum option_id find_flag(const char *dashed)
{
    enum option_id id = 0;
    while (!agent_options[id].flag || strcmp(agent_options[id].flag, dashed + 2) != 0)
        id++;
    return id;
}

/* The command may change its folder. The path is not tidied, since "link/.." need not be ".". */
static char *absolute_path(enum option_id id, const char *path)
{
    if (g_path_is_absolute(path))
        return g_strdup(path);
    g_autofree char *here = g_get_current_dir();
    g_autoptr(GString) folder = g_string_new(here);
    if (id == OPTION_DUMP_FILE) /* a pattern */
        g_string_replace(folder, "%", "%%", 0);
    return g_build_filename(folder->str, path, NULL);
}

static char *variable_value(enum option_id id, const char *value)
{
    switch (agent_options[id].type) {
    case OPTION_IS_SWITCH:
        return g_strdup("1");
    case OPTION_IS_PATH:
        return absolute_path(id, value);
    case OPTION_IS_LIST:
        return given[id] ? g_strconcat(option_text(id), "\n", value, NULL) : g_strdup(value);
    default:
        return g_strdup(value);
    }
}

static bool check_value(enum option_id id, const char *name, const char *value, GError **error)
{
    uint32_t number;
    int signal;
    if (value && !*value)
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "%s needs a value", name);
    else if (value && agent_options[id].type == OPTION_IS_NUMBER &&
             !option_parse_number(value, &number))
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "%s needs a whole number from 1, not '%s'", name, value);
    else if (value && id == OPTION_DUMP_SIGNAL && !dump_signal_parse(value, &signal))
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "%s needs a signal that is free for a dump, such as USR1, not '%s'", name,
                    value);
    return !*error;
}

static gboolean set_flag(const char *dashed, const char *value, void *unused, GError **error)
{
    (void)unused;
    enum option_id id = find_flag(dashed);
    if (!check_value(id, dashed, value, error))
        return FALSE;
    g_autofree char *text = variable_value(id, value);
    given[id] = true;
    return g_setenv(agent_options[id].variable, text, TRUE);
}

void agent_flags_add(GOptionContext *context, unsigned command)
{
    for (const struct agent_option *row = agent_options; row < agent_options + OPTION_COUNT;
         row++) {
        if (!(row->commands & command))
            continue;
        /* FILENAME passes the bytes on as they are. */
        int flags = row->type == OPTION_IS_SWITCH ? G_OPTION_FLAG_NO_ARG : G_OPTION_FLAG_FILENAME;
        GOptionEntry entries[] = {
            {row->flag, 0, flags, G_OPTION_ARG_CALLBACK, set_flag, row->help, row->argument},
            G_OPTION_ENTRY_NULL,
        };
        g_option_context_add_main_entries(context, entries, NULL);
    }
}

void agent_flags_spell(GStrvBuilder *words, enum option_id id)
{
    const struct agent_option *row = &agent_options[id];
    g_autofree char *dashed = g_strconcat("--", row->flag, NULL);
    const char *text = option_text(id);
    if (row->type == OPTION_IS_SWITCH) {
        if (option_is_on(id))
            g_strv_builder_add(words, dashed);
    } else if (text) {
        g_auto(GStrv) values = g_strsplit(text, "\n", row->type == OPTION_IS_LIST ? 0 : 1);
        for (char **value = values; *value; value++)
            if (**value)
                g_strv_builder_add_many(words, dashed, *value, NULL);
    }
}

static bool check_variables(void)
{
    g_autoptr(GError) error = NULL;
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (!check_value(id, agent_options[id].variable, option_text(id), &error)) {
            message("%s", error->message);
            return false;
        }
    }
    return true;
}

/* The agent cannot complain, so it is tried here first. */
static bool check_mapping(const char *path)
{
    struct shake_mapping *mapping = mapping_input_load(path);
    bool usable = mapping && g_file_test(path, G_FILE_TEST_IS_REGULAR);
    if (mapping && !usable)
        message("%s must be a regular file, since each process reads it", path);
    shake_mapping_free(mapping);
    return usable;
}

static char **given_flags;

/* Where the results go and how many runs share the machine make no difference to them. */
static void remember_flags(char *const *words, size_t count)
{
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    for (size_t i = 0; i < count && strcmp(words[i], "--") != 0; i++)
        if (g_strv_contains((const char *[]){"-o", "--output", "-j", "--jobs", NULL}, words[i]))
            i++;
        else if (!g_str_has_prefix(words[i], "--output=") && !g_str_has_prefix(words[i], "--jobs="))
            g_strv_builder_add(flags, words[i]);
    given_flags = g_strv_builder_end(flags);
}

char *const *agent_flags_given(void)
{
    return given_flags;
}

char **agent_flags_parse(GOptionContext *context, int argc, char **argv)
{
    const char *subcommand = argv[0];
    g_auto(GStrv) words = g_strdupv(argv + 1);
    g_option_context_set_strict_posix(context, TRUE);
    if (!flags_parse(context, subcommand, &argc, &argv) || !check_variables())
        return NULL;
    if (option_text(OPTION_MAPPING) && !check_mapping(option_text(OPTION_MAPPING)))
        return NULL;
    argv[argc] = NULL;
    char **command = argv + 1;
    if (*command && strcmp(*command, "--") == 0)
        command++;
    if (!*command) {
        message("no command given; usage: stackshake %s [options] -- COMMAND...", subcommand);
        return NULL;
    }
    remember_flags(words, g_strv_length(words) - g_strv_length(command));
    return command;
}
