/* Writes a dump to where it goes. */
#include "output.h"

#include "agent/dump/signals/waiting.h"
#include "agent/shared/dump_protocol.h"
#include "standard_error.h"
#include "unwind/base/system_call.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* A reader that takes nothing for this long gets no more, so that later dumps can be made. */
    STALL_LIMIT_MS = 10000,
    /* A dump shows the command line and addresses. */
    FILE_MODE = 0600,
};

static char file_pattern[PATH_MAX];
static size_t folder_length; /* of the part that is no pattern */

/* Writes at most `chunk` bytes at a time, each once there is room. Returns 0 or -errno. */
static long write_all(int descriptor, const struct buffer *text, size_t chunk)
{
    for (size_t done = 0; done < text->size;) {
        struct pollfd room = {.fd = descriptor, .events = POLLOUT};
        if (poll_one(&room, STALL_LIMIT_MS * MILLISECOND) == 0)
            return -ETIMEDOUT;
        size_t size = text->size - done < chunk ? text->size - done : chunk;
        long count = system_call(SYS_write, descriptor, text->bytes + done, size);
        if (count <= 0 && count != -EAGAIN && count != -EINTR)
            return count ? count : -EIO;
        done += count > 0 ? (size_t)count : 0;
    }
    return 0;
}

/* A file gets one write, so that dumps of several processes do not mix. A pipe that is ready has
 * room for only PIPE_BUF bytes. */
static long write_dump(int descriptor, const struct buffer *text)
{
    struct stat status = {0};
    system_call(SYS_newfstatat, descriptor, "", &status, AT_EMPTY_PATH);
    return write_all(descriptor, text, S_ISREG(status.st_mode) ? SIZE_MAX : PIPE_BUF);
}

static void expand_pattern(struct buffer *path)
{
    buffer_add(path, file_pattern, folder_length);
    for (const char *at = file_pattern + folder_length; *at; at++) {
        if (at[0] == '%' && at[1] == 'p')
            buffer_add_decimal(path, (uint64_t)system_call(SYS_getpid), 1);
        else
            buffer_add(path, at, 1);
        at += at[0] == '%' && (at[1] == 'p' || at[1] == '%');
    }
}

/* Returns 0 or -errno. */
static long append_to_file(const char *path, const struct buffer *text)
{
    long file =
        system_call(SYS_openat, AT_FDCWD, path,
                    O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, FILE_MODE);
    if (file < 0)
        return file;
    long result = write_dump((int)file, text);
    system_call(SYS_close, file);
    return result;
}

static void explain_failure(const char *path, long error)
{
    struct buffer note = {0};
    const char *description = strerrordesc_np((int)-error);
    buffer_add_text(&note, "stackshake: cannot write the dump to ");
    buffer_add_text(&note, path);
    buffer_add_text(&note, ": ");
    buffer_add_text(&note, description ? description : "unknown error");
    buffer_add_text(&note, "\n");
    write_dump(STDERR_FILENO, &note);
    buffer_free(&note);
}

void output_print(const struct buffer *text)
{
    struct buffer path = {0};
    expand_pattern(&path);
    long error = path.size ? append_to_file(path.bytes, text) : 0;
    if ((error || !path.size) && standard_error_is_safe()) {
        if (error)
            explain_failure(path.bytes, error);
        write_dump(STDERR_FILENO, text);
    }
    buffer_free(&path);
}

/* Much as for ptrace: a process that has changed its user, or is not dumpable, is root's only. */
static bool may_see_dump(uid_t user)
{
    return user == 0 || (user == system_call(SYS_getuid) && user == system_call(SYS_geteuid) &&
                         system_call(SYS_prctl, PR_GET_DUMPABLE) == 1);
}

/* Returns false under gVisor, which answers with whoever asks. */
static bool read_peer(int socket, struct ucred *peer)
{
    *peer = (struct ucred){.uid = (uid_t)-1};
    socklen_t size = sizeof *peer;
    system_call(SYS_getsockopt, socket, SOL_SOCKET, SO_PEERCRED, peer, &size);
    return peer->pid != system_call(SYS_getpid);
}

/* A peer that stays unknown has been able to signal this process, so it counts as the real user. */
static bool peer_may_see_dump(int socket)
{
    struct ucred peer;
    return may_see_dump(read_peer(socket, &peer) ? peer.uid : (uid_t)system_call(SYS_getuid));
}

int output_connect(uint64_t token)
{
    int socket = (int)system_call(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (socket < 0)
        return socket;
    struct sockaddr_un address;
    socklen_t size = token_address(token, &address);
    if (system_call(SYS_connect, socket, &address, size) == 0 && peer_may_see_dump(socket))
        return socket;
    system_call(SYS_close, socket);
    return -1;
}

/* For a peer that cannot ask who has connected. The message carries this thread's id, which shows
 * the process only while the thread lives, so it waits for the peer to hang up. */
static void send_with_credentials(int socket, const struct buffer *message)
{
    system_call(SYS_setsockopt, socket, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int));
    write_all(socket, message, SIZE_MAX);
    system_call(SYS_shutdown, socket, SHUT_WR);
    struct pollfd end = {.fd = socket, .events = POLLIN};
    poll_one(&end, STALL_LIMIT_MS * MILLISECOND);
}

void output_send(int socket, const struct buffer *message)
{
    struct ucred peer;
    if (read_peer(socket, &peer))
        write_all(socket, message, SIZE_MAX);
    else
        send_with_credentials(socket, message);
    system_call(SYS_close, socket);
}

void output_prepare(const char *path)
{
    if (!path)
        return;

    /* A relative path is fixed now, since the program may change its working folder later. */
    if (*path != '/' && getcwd(file_pattern, sizeof file_pattern - 1)) {
        folder_length = strlen(file_pattern);
        file_pattern[folder_length++] = '/';
    }
    snprintf(file_pattern + folder_length, sizeof file_pattern - folder_length, "%s", path);
}
