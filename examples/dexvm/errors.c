/* How dexvm gives up. */
#include "vm.h"

#include <err.h>
#include <stackshake/dex_frames.h>
#include <stdarg.h>
#include <stdlib.h>

enum {
    FRAMES_SHOWN = 20
};

void refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vwarnx(format, arguments);
    va_end(arguments);
    exit(EXIT_REFUSED);
}

static void print_frame(void *stream, const struct shake_source_frame *frame)
{
    fprintf(stream, "\tat %s.%s(%s:%u)\n", frame->class_name, frame->method,
            frame->file ? frame->file : "", frame->line);
}

void fail(const char *format, ...)
{
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    vwarnx(format, arguments);
    va_end(arguments);

    const struct frame *frame = innermost_frame;
    for (int shown = 0; frame && shown < FRAMES_SHOWN; shown++, frame = frame->caller)
        shake_dex_name_pc((uintptr_t)frame->pc, NULL, NULL, print_frame, stderr);
    exit(EXIT_FAILED);
}
