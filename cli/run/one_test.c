/* The settings are added to the user's own. None of them puts a frame on a test's stack. */
#include "one_test.h"

#include "preload.h"

#include <glib.h>
#include <string.h>

static char **append(char **environment, const char *variable, const char *separator,
                     const char *value)
{
    const char *old = g_environ_getenv(environment, variable);
    g_autofree char *both =
        old && *old ? g_strconcat(old, separator, value, NULL) : g_strdup(value);
    return g_environ_setenv(environment, variable, both, TRUE);
}

/* Takes the function out of "Class#function", "function(Class)" and "Class.function[parameter]". */
static char *function_in(const char *name)
{
    const char *mark = strchr(name, '#');
    if (mark)
        return g_strdup(mark + 1);
    size_t end = strcspn(name, "(["), start = end;
    while (start > 0 && !strchr(".:", name[start - 1]))
        start--;
    return g_strndup(name + start, end - start);
}

char **one_test_environment(char **environment, const char *name)
{
    g_autofree char *function = function_in(name), *folder = preload_folder();
    g_autofree char *quoted_name = g_shell_quote(name), *quoted_function = g_shell_quote(function);
    g_autofree char *example = g_strconcat("--example ", quoted_name, NULL);
    g_autofree char *keyword = g_strconcat("-k ", quoted_function, NULL);
    environment = append(environment, "SPEC_OPTS", " ", example);
    environment = append(environment, "PYTEST_ADDOPTS", " ", keyword);
    environment = append(environment, "RUBYLIB", ":", folder ? folder : "");
    environment = append(environment, "RUBYOPT", " ", "-rstackshake_one_test");
    return g_environ_setenv(environment, "STACKSHAKE_TEST", function, TRUE);
}

/* busted matches a Lua pattern, in which a percent sign quotes any punctuation. */
static char *busted_filter(const char *name)
{
    GString *filter = g_string_new("--filter=");
    for (; *name; name++)
        g_string_append_printf(filter, "%s%c", g_ascii_ispunct(*name) ? "%" : "", *name);
    return g_string_free(g_string_append_c(filter, '$'), FALSE);
}

char **one_test_command(char **command, const char *name)
{
    g_autofree char *option = NULL, *function = function_in(name);
    for (char **word = command; *word && !option; word++) {
        if (strcmp(basename(*word), "busted") == 0)
            option = busted_filter(name);
        else if (strcmp(*word, "-m") == 0 && g_strcmp0(word[1], "unittest") == 0)
            option = g_strconcat("-k*.", function, NULL);
    }
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)command);
    g_strv_builder_add_many(words, option, NULL);
    return g_strv_builder_end(words);
}
