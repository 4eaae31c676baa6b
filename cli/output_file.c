/* Saves a file so that a crash or a full disk never damages the one it replaces. */
#include "output_file.h"

#include "message.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool write_stream(FILE *stream, const char *name, const void *bytes, size_t size)
{
    if (stream && fwrite(bytes, 1, size, stream) == size && fflush(stream) == 0)
        return true;
    message("cannot write %s: %s", name, strerror(errno));
    return false;
}

static bool replace(const char *path, const void *bytes, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *target = realpath(path, NULL);
    if (g_file_set_contents(target ? target : path, bytes, (gssize)size, &error))
        return true;
    message("cannot write %s: %s", path, error->message);
    return false;
}

bool output_file_save(const char *path, const void *bytes, size_t size)
{
    if (!path || strcmp(path, "-") == 0)
        return write_stream(stdout, "standard output", bytes, size);

    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode))
        return replace(path, bytes, size);

    FILE *stream = fopen(path, "we");
    bool written = write_stream(stream, path, bytes, size);
    if (stream)
        fclose(stream);
    return written;
}
