/* Opens and reads files by system call. */
#include "files.h"

#include "system_call.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_READ = 1 << 14,
    /* String functions read whole vectors, and Memcheck does not replace this libc's. */
    FINAL_ZEROS = 128,
    LARGEST_TEXT = 1 << 30
};

static bool forbidden;
static size_t shortages;

void files_forbid(void)
{
    forbidden = true;
}

bool files_are_forbidden(void)
{
    return forbidden;
}

size_t files_shortages(void)
{
    return shortages;
}

int file_open(const char *path, struct stat *status)
{
    if (forbidden)
        return -1;
    long descriptor =
        system_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    shortages += descriptor == -EMFILE || descriptor == -ENFILE || descriptor == -ENOMEM;
    if (descriptor < 0)
        return -1;
    if (fstat((int)descriptor, status) == 0 && S_ISREG(status->st_mode))
        return (int)descriptor;
    file_close((int)descriptor);
    return -1;
}

void file_close(int descriptor)
{
    system_call(SYS_close, descriptor);
}

char *file_read_rest(int descriptor, size_t offset, size_t *size)
{
    char *text = NULL;
    *size = 0;
    for (size_t room = FIRST_READ; room <= LARGEST_TEXT; room *= 2) {
        char *larger = realloc(text, room + FINAL_ZEROS);
        if (!larger)
            break;
        text = larger;
        long count = 1;
        while (*size < room && (count = system_call(SYS_pread64, descriptor, text + *size,
                                                    room - *size, offset + *size)) > 0)
            *size += (size_t)count;
        if (count < 0)
            break;
        if (count == 0) {
            memset(text + *size, 0, FINAL_ZEROS);
            return text;
        }
    }
    free(text);
    return NULL;
}

char *file_read(const char *path, size_t *size)
{
    struct stat status;
    int descriptor = file_open(path, &status);
    if (descriptor < 0)
        return NULL;
    char *text = file_read_rest(descriptor, 0, size);
    file_close(descriptor);
    return text;
}
