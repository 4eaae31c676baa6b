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

char **one_test_select(char **environment, const char *name)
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
