/* Records methods and their source maps. */
#include "description.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct shake_debuginfo *shake_debuginfo_new(void)
{
    return calloc(1, sizeof(struct shake_debuginfo));
}

void shake_debuginfo_free(struct shake_debuginfo *info)
{
    if (info)
        sink_free(&info->log);
    free(info);
}

const char *shake_debuginfo_error(const struct shake_debuginfo *info)
{
    return !info || info->log.failed ? "out of memory" : info->error;
}

int description_fail(struct shake_debuginfo *info, int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(info->error, sizeof info->error, format, arguments);
    va_end(arguments);
    return code;
}

void description_mistake(struct shake_debuginfo *info, const char *format, ...)
{
    char text[sizeof info->error / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    description_fail(info, EINVAL, "%.*s: %s", (int)sizeof text - 3,
                     (const char *)info->log.bytes + info->method.name_at, text);
    info->mistaken = true;
}

static bool is_usable(const struct shake_debuginfo *info)
{
    return info && !info->mistaken && !info->log.failed;
}

static void spoil(struct shake_debuginfo *info, const char *text)
{
    description_fail(info, EINVAL, "%s", text);
    info->mistaken = true;
}

bool description_has_method(struct shake_debuginfo *info)
{
    if (is_usable(info) && !info->method.name_at)
        spoil(info, "a line or frame rule comes before the first method");
    return is_usable(info);
}

int description_check(struct shake_debuginfo *info)
{
    if (!info || info->log.failed)
        return ENOMEM;
    if (info->mistaken)
        return EINVAL;
    info->error[0] = '\0';
    return info->method.name_at ? 0 : description_fail(info, EINVAL, "no method is described");
}

void shake_debuginfo_method(struct shake_debuginfo *info, const char *name, uint64_t address,
                            size_t size)
{
    if (is_usable(info) && (!name || !*name))
        spoil(info, "a method has no name");
    if (!is_usable(info))
        return;

    sink_byte(&info->log, LOG_METHOD);
    sink_integer(&info->log, address, sizeof address);
    sink_uleb(&info->log, size);
    info->method = (__typeof__(info->method)){.name_at = info->log.size, .size = (uint32_t)size};
    sink_string(&info->log, name);

    /* Debuggers take code at address 0 for code that the linker has discarded. */
    bool fits = address != 0 && size != 0 && size <= UINT32_MAX && size < UINT64_MAX - address;
    if (!fits && is_usable(info))
        description_mistake(info, "a method cannot have %zu bytes at 0x%" PRIx64, size, address);
}

static void select_file(struct shake_debuginfo *info, const char *file)
{
    if (info->file_at && strcmp((const char *)info->log.bytes + info->file_at, file) == 0)
        return;
    sink_byte(&info->log, LOG_FILE);
    info->file_at = info->log.size;
    sink_string(&info->log, file);
}

void shake_debuginfo_line(struct shake_debuginfo *info, size_t offset, const char *file,
                          uint32_t line)
{
    if (!description_has_method(info) || offset >= info->method.size)
        return;
    if (line && (!file || !*file)) {
        description_mistake(info, "line %" PRIu32 " has no file", line);
        return;
    }
    if (line)
        select_file(info, file);
    sink_byte(&info->log, LOG_LINE);
    sink_sleb(&info->log, (int64_t)offset - info->method.line_offset);
    sink_sleb(&info->log, (int64_t)line - info->method.line);
    info->method.line_offset = (uint32_t)offset;
    info->method.line = line;
}
