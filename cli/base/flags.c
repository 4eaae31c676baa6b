/* Parses a subcommand's flags. */
#include "flags.h"

#include "message.h"

#include <stdio.h>

/* GLib would convert its help to the C locale's ASCII, with question marks. */
static void print_unconverted(const char *text)
{
    fputs(text, stdout);
}

bool flags_parse(GOptionContext *context, const char *subcommand, int *argc, char ***argv)
{
    g_autofree char *name = g_strconcat("stackshake ", subcommand, NULL);
    g_autoptr(GError) error = NULL;
    g_set_prgname(name);
    g_set_print_handler(print_unconverted);
    if (g_option_context_parse(context, argc, argv, &error))
        return true;
    message("%s; see '%s --help'", error->message, name);
    return false;
}
