/* Saves a file so that a crash or a full disk never damages the one it replaces. */
#include "output_file.h"

#include "message.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct content {
    void (*write)(FILE *stream, const void *context);
    const void *context;
};

static char *follow_links(const char *path)
{
    char *resolved = realpath(path, NULL);
    return resolved ? resolved : g_strdup(path);
}

/* Makes a file beside `target`. Returns its descriptor, or -1 with errno set. */
static int open_temporary(const char *target, char **name)
{
    *name = g_strconcat(target, ".XXXXXX", NULL);
    return g_mkstemp_full(*name, O_WRONLY | O_CLOEXEC, DEFFILEMODE);
}

/* These return 0 or an errno value. */

static int write_stream(FILE *stream, struct content content)
{
    content.write(stream, content.context);
    if (fflush(stream) == 0 && !ferror(stream))
        return 0;
    return errno ? errno : EIO;
}

static int write_and_close(FILE *stream, struct content content, bool durable)
{
    if (!stream)
        return errno;
    int error = write_stream(stream, content);
    if (!error && durable && fdatasync(fileno(stream)) != 0)
        error = errno;
    if (fclose(stream) != 0 && !error)
        error = errno;
    return error;
}

static int check_replaceable(const char *path)
{
    if (!*path)
        return ENOENT;
    g_autofree char *target = follow_links(path);
    g_autofree char *temporary = NULL;
    int descriptor = open_temporary(target, &temporary);
    if (descriptor < 0)
        return errno;
    close(descriptor);
    unlink(temporary);
    return 0;
}

static int replace(const char *path, struct content content)
{
    g_autofree char *target = follow_links(path);
    g_autofree char *temporary = NULL;
    int descriptor = open_temporary(target, &temporary);
    if (descriptor < 0)
        return errno;
    struct stat old = {0};
    if (stat(target, &old) == 0)
        fchmod(descriptor, old.st_mode & ACCESSPERMS);

    /* Waiting for the disk is worth its time only when there is something to lose. */
    int error = write_and_close(fdopen(descriptor, "w"), content, old.st_size > 0);
    if (!error && rename(temporary, target) != 0)
        error = errno;
    if (error)
        unlink(temporary);
    return error;
}

/* A device, a pipe and a link to a file that is not there yet are written in place. */
static bool is_replaced(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? S_ISREG(status.st_mode) : lstat(path, &status) != 0;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Replacing what /dev/stdout leads to would lose the start of a log that is being appended to. */
static bool is_standard_output(const char *path)
{
    struct stat named, output;
    return !path || strcmp(path, "-") == 0 ||
           (stat(path, &named) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
            is_same_file(&named, &output));
}

static bool explain(const char *path, int error)
{
    if (error)
        message("cannot write %s: %s", path, strerror(error));
    return !error;
}

bool output_file_write(const char *path, void (*write)(FILE *stream, const void *context),
                       const void *context)
{
    struct content content = {write, context};
    if (is_standard_output(path))
        return explain("standard output", write_stream(stdout, content));
    if (is_replaced(path))
        return explain(path, replace(path, content));
    return explain(path, write_and_close(fopen(path, "we"), content, false));
}

bool output_file_check(const char *path)
{
    if (g_strcmp0(path, "-") == 0) {
        message("-o needs a file, because standard output belongs to the command");
        return false;
    }
    if (is_standard_output(path))
        return true;
    if (is_replaced(path))
        return explain(path, check_replaceable(path));
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return explain(path, EISDIR);
    /* The file is not opened for this check, since closing a pipe would end its reader. */
    return access(path, W_OK) == 0 || errno == ENOENT || explain(path, errno);
}

bool output_file_is_among(const char *path, char *const *inputs)
{
    struct stat output, input;
    if (!path || stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return false;
    for (; *inputs; inputs++)
        if (stat(*inputs, &input) == 0 && is_same_file(&output, &input))
            return true;
    return false;
}

struct bytes {
    const void *start;
    size_t size;
};

static void write_bytes(FILE *stream, const void *context)
{
    const struct bytes *bytes = context;
    fwrite(bytes->start, 1, bytes->size, stream);
}

bool output_file_save(const char *path, const void *bytes, size_t size)
{
    return output_file_write(path, write_bytes, &(struct bytes){bytes, size});
}
