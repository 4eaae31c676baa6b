/* Reads the file that is to be stripped, and saves the result without putting either at risk. */
#include "minidebug.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static int fail(struct shake_minidebug_report *report, int error, const char *verb,
                const char *path)
{
    snprintf(report->error, sizeof report->error, "cannot %s %.400s: %s", verb, path,
             error == ENODEV ? "it is not a regular file" : strerror(error));
    return error;
}

static int convert_file(int file, const char *path, unsigned flags, struct byte_sink *output,
                        struct shake_minidebug_report *report)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return fail(report, errno, "read", path);
    if (!S_ISREG(status.st_mode))
        return fail(report, S_ISDIR(status.st_mode) ? EISDIR : ENODEV, "read", path);
    size_t size = (size_t)status.st_size;
    if (size == 0)
        return minidebug_convert(path, NULL, 0, flags, output, report);

    /* libelf writes to a section's header when it decompresses the section. */
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, file, 0);
    if (bytes == MAP_FAILED)
        return fail(report, errno, "read", path);
    int error = minidebug_convert(path, bytes, size, flags, output, report);
    munmap(bytes, size);
    return error;
}

static int write_all(int file, const struct byte_sink *output)
{
    for (size_t done = 0; done < output->size;) {
        ssize_t written = write(file, output->bytes + done, output->size - done);
        if (written < 0 && errno != EINTR)
            return errno;
        done += written > 0 ? (size_t)written : 0;
    }
    return 0;
}

/* The owner, the set-id bits and the capabilities go together, where the caller may pass them on.
 * Otherwise the output would run with the caller's rights instead of the owner's. */
static int copy_permissions(int from, int to)
{
    static const char capabilities[] = "security.capability";
    struct stat status;
    if (fstat(from, &status) != 0)
        return errno;
    bool same_owner = fchown(to, status.st_uid, status.st_gid) == 0;
    if (fchmod(to, status.st_mode & (same_owner ? ALLPERMS : ACCESSPERMS)) != 0)
        return errno;
    char value[64]; /* the kernel's largest form has 24 bytes */
    ssize_t size = same_owner ? fgetxattr(from, capabilities, value, sizeof value) : 0;
    return size > 0 && fsetxattr(to, capabilities, value, (size_t)size, 0) != 0 ? errno : 0;
}

static int replace(const char *path, const struct byte_sink *output, int input)
{
    char temporary[PATH_MAX + sizeof ".stackshake-XXXXXX"];
    const char *slash = strrchr(path, '/');
    snprintf(temporary, sizeof temporary, "%.*s.stackshake-XXXXXX",
             slash ? (int)(slash + 1 - path) : 0, path);
    int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0)
        return errno;

    int error = write_all(file, output);
    if (!error)
        error = copy_permissions(input, file);
    if (!error && fsync(file) != 0)
        error = errno;
    close(file);
    if (!error && rename(temporary, path) != 0)
        error = errno;
    if (error)
        unlink(temporary);
    return error;
}

static int write_in_place(const char *path, const struct byte_sink *output)
{
    int file = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    if (file < 0)
        return errno;
    int error = write_all(file, output);
    close(file);
    return error;
}

static bool is_standard_output(const struct stat *status)
{
    struct stat standard;
    return fstat(STDOUT_FILENO, &standard) == 0 && standard.st_dev == status->st_dev &&
           standard.st_ino == status->st_ino;
}

/* Only a regular file that has a name is replaced, and never a link. Whoever opened standard output
 * would not see a new file, and /dev/fd/N may lead to a deleted one. */
static int save(const char *path, const struct byte_sink *output, int input)
{
    struct stat status;
    char target[PATH_MAX];
    if (lstat(path, &status) != 0)
        return errno == ENOENT ? replace(path, output, input) : errno;
    bool is_link = S_ISLNK(status.st_mode);
    if (is_link && stat(path, &status) != 0)
        return errno;
    if (is_link && is_standard_output(&status))
        return write_all(STDOUT_FILENO, output);
    if (!S_ISREG(status.st_mode) || status.st_nlink == 0)
        return write_in_place(path, output);
    return realpath(path, target) ? replace(target, output, input) : errno;
}

int minidebug_file(const char *input, const char *output, unsigned flags,
                   struct shake_minidebug_report *report)
{
    int file = open(input, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return fail(report, errno, "read", input);
    struct byte_sink result = {0};
    int error = convert_file(file, input, flags, &result, report);
    if (!error) {
        error = save(output, &result, file);
        if (error)
            fail(report, error, "write", output);
    }
    sink_free(&result);
    close(file);
    return error;
}
