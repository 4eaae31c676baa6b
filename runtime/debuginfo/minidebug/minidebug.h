/* Strips an executable or library and embeds mini-debug-info. The functions return 0, or an errno
 * value with the reason in the report, which they need zeroed. */
#pragma once

#include "runtime/debuginfo/byte_sink.h"

#include <stackshake/debuginfo.h>

/* As shake_minidebug. */
int minidebug_file(const char *input, const char *output, unsigned flags,
                   struct shake_minidebug_report *report);

/* The same in memory. `bytes` may be changed; `name` is for messages. */
int minidebug_convert(const char *name, uint8_t *bytes, size_t size, unsigned flags,
                      struct byte_sink *output, struct shake_minidebug_report *report);
