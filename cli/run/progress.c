/* Shows progress. */
#include "progress.h"

#include <glib.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    QUIET_MICROSECONDS = 1000000, /* short work needs no line */
    REDRAW_MICROSECONDS = 200000,
    LOG_MICROSECONDS = 30000000, /* some CI servers end a job that is silent for minutes */
    USUAL_COLUMNS = 80,
};

static char stage[120];
static int64_t started, drawn_at, logged_at;
static bool is_drawn, line_is_open;

void progress_stage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(stage, sizeof stage, format, arguments);
    va_end(arguments);
    if (!started)
        started = g_get_monotonic_time();
}

/* 0 where there is no terminal to draw on. */
static int columns(void)
{
    struct winsize size;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || g_strcmp0(g_getenv("TERM"), "dumb") == 0)
        return 0;
    return size.ws_col ? size.ws_col : USUAL_COLUMNS;
}

void progress_tick(uint32_t injections)
{
    int64_t now = g_get_monotonic_time();
    if (!started || now - started < QUIET_MICROSECONDS || now - drawn_at < REDRAW_MICROSECONDS)
        return;
    drawn_at = now;
    int width = columns();
    if (width ? line_is_open : now - MAX(started, logged_at) < LOG_MICROSECONDS)
        return;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "stackshake: [%d s] %s", (int)((now - started) / G_USEC_PER_SEC), stage);
    if (injections)
        g_string_append_printf(line, " (%u injected)", injections);
    if (!width) {
        fprintf(stderr, "%s%s\n", line_is_open ? "\n" : "", line->str);
        line_is_open = false;
        logged_at = now;
        return;
    }
    fprintf(stderr, "\r%.*s\033[K", width - 1, line->str);
    is_drawn = true;
}

void progress_make_way(bool ends_line)
{
    if (is_drawn)
        fputs("\r\033[K", stderr);
    is_drawn = false;
    line_is_open = !ends_line;
}

void progress_clear(void)
{
    progress_make_way(!line_is_open);
}
