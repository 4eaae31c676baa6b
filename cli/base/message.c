/* What the tool itself says, on standard error. */
#include "message.h"

#include <glib.h>
#include <stdio.h>

__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list arguments)
{
    /* One write, so that the line stays whole beside the command's own output. */
    char *text = g_strdup_vprintf(format, arguments);
    fprintf(stderr, "stackshake: %s\n", text);
    g_free(text);
}

void message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

int trouble(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    return EXIT_TROUBLE;
}
