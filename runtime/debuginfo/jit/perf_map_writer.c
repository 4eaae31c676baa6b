/* Names methods for `perf`. The file is opened anew each time: no descriptor stays open, and a
 * forked child gets a file of its own. */
#include "perf_map_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static struct byte_sink format_lines(const struct methods *methods)
{
    struct byte_sink text = {0};
    for (size_t i = 0; i < methods->count; i++) {
        const struct method *method = &methods->items[i];
        char range[sizeof "ffffffffffffffff ffffffff "];
        int length = snprintf(range, sizeof range, "%" PRIx64 " %" PRIx32 " ", method->address,
                              method->size);
        sink_bytes(&text, range, (size_t)length);
        for (const char *c = method->name; *c; c++)
            sink_byte(&text, *c == '\n' ? ' ' : (uint8_t)*c);
        sink_byte(&text, '\n');
    }
    return text;
}

/* Anyone can put a file under this name first, so only a plain one of our own is accepted. One
 * write keeps the lines whole beside those of other threads and other JITs. */
static int append(int file, const struct byte_sink *text)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return errno;
    if (!S_ISREG(status.st_mode) || status.st_uid != geteuid() || status.st_nlink != 1)
        return EPERM;
    ssize_t written = write(file, text->bytes, text->size);
    if (written < 0)
        return errno;
    return (size_t)written == text->size ? 0 : ENOSPC;
}

int perf_map_append(const struct methods *methods)
{
    char path[sizeof "/tmp/perf-2147483647.map"];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK,
                    S_IRUSR | S_IWUSR);
    if (file < 0)
        return errno;
    struct byte_sink text = format_lines(methods);
    int error = text.failed ? ENOMEM : append(file, &text);
    sink_free(&text);
    close(file);
    return error;
}
