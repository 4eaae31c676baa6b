/* Stands in, within the isolated namespace, for the libc and loader functions through which
 * libunwind and libelf would touch the program. */
#include "unwind/base/system_call.h"

#include <errno.h>
#include <signal.h>
#include <stdalign.h>
#include <stddef.h>
#include <sys/types.h>

#define EXPORTED __attribute__((visibility("default")))

/* The loader's version calls the program's malloc on a thread's first use. One thread runs here at
 * a time, so all can share. The only user is libelf's error number. */
struct tls_index {
    unsigned long module, offset;
};

EXPORTED void *__tls_get_addr(const struct tls_index *index)
{
    enum {
        MODULES = 8,
        BYTES_EACH = 512
    };
    static alignas(16) char blocks[MODULES][BYTES_EACH];
    return &blocks[index->module % MODULES][index->offset];
}

/* libunwind opens a pipe for its local mode when it starts, and would keep it for ever. */
EXPORTED int pipe2(int descriptors[2], int flags)
{
    (void)flags;
    descriptors[0] = descriptors[1] = -1;
    errno = ENOSYS;
    return -1;
}

/* libunwind blocks signals around each of its locks. They are blocked already. */
EXPORTED int sigprocmask(int how, const sigset_t *restrict set, sigset_t *restrict old)
{
    (void)how, (void)set, (void)old;
    return 0;
}

/* From 1.8 it uses this one. */
EXPORTED int pthread_sigmask(int how, const sigset_t *restrict set, sigset_t *restrict old)
{
    (void)how, (void)set, (void)old;
    return 0;
}

/* libelf reads through this, and libc's is a cancellation point. */
EXPORTED ssize_t pread(int descriptor, void *buffer, size_t size, off_t offset)
{
    long result = system_call(SYS_pread64, descriptor, buffer, size, offset);
    if (result >= 0)
        return result;
    errno = (int)-result;
    return -1;
}
