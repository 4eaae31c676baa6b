/* Asks a process's agent for a dump. dump_protocol.h has the protocol. */
#include "agent_request.h"

#include "agent/shared/dump_protocol.h"
#include "dump_target.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* Two requests to one thread can merge into one signal, and a thread can end before it. */
    RESEND_MS = 250,
    /* A dump that is under way comes first, and its reader may stall it for ten seconds. */
    REQUEST_TRIES = 60,
    SILENCE_LIMIT_MS = 30000,
    /* 32,000 threads, all different, take a tenth of this. */
    MAX_DUMP_BYTES = 1 << 30,
};

/* An abstract address belongs to a network namespace. Only root can enter a container's. */
static int socket_beside(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/ns/net", pid);
    g_autofree char *their_name = g_file_read_link(path, NULL);
    g_autofree char *own_name = g_file_read_link("/proc/thread-self/ns/net", NULL);
    if (!their_name || g_strcmp0(their_name, own_name) == 0)
        return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    int theirs = open(path, O_RDONLY | O_CLOEXEC), result = -1;
    int own = open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC);
    if (setns(theirs, CLONE_NEWNET) == 0) {
        result = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        setns(own, CLONE_NEWNET);
    } else if (errno == EOPNOTSUPP || errno == ENOSYS) {
        /* An older gVisor has no setns, and shows each process a name of its own. */
        result = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    }
    close(theirs);
    close(own);
    return result;
}

static int listen_for(pid_t pid, uint64_t token, char **problem)
{
    struct sockaddr_un address;
    socklen_t size = token_address(token, &address);
    int listener = socket_beside(pid);
    if (listener >= 0 && bind(listener, (struct sockaddr *)&address, size) == 0 &&
        listen(listener, SOMAXCONN) == 0)
        return listener;
    *problem = g_strdup_printf("cannot open a socket in the network namespace of process %d: %s",
                               pid, strerror(errno));
    if (listener >= 0)
        close(listener);
    return -1;
}

static bool send_request(pid_t pid, uint64_t token, char **problem)
{
    pid_t tid = dump_target_thread(pid, problem);
    if (!tid)
        return false;
    siginfo_t info = {.si_signo = REQUEST_SIGNAL, .si_code = SI_QUEUE};
    info.si_pid = getpid();
    info.si_uid = getuid();
    info.si_value.sival_ptr = (void *)token;
    if (syscall(SYS_rt_tgsigqueueinfo, pid, tid, REQUEST_SIGNAL, &info) == 0 || errno == ESRCH)
        return true;
    *problem = g_strdup_printf("cannot signal process %d: %s", pid, strerror(errno));
    return false;
}

static bool is_readable_within(int descriptor, int milliseconds)
{
    return poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, milliseconds) > 0;
}

/* Who sent the first byte, which stays unread, or 0. gVisor names a thread here. */
static pid_t first_sender(int connection)
{
    char byte;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred))];
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    if (setsockopt(connection, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) != 0 ||
        !is_readable_within(connection, SILENCE_LIMIT_MS) ||
        recvmsg(connection, &message, MSG_PEEK) < 0)
        return 0;
    const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    struct ucred sender = {0};
    if (header && header->cmsg_type == SCM_CREDENTIALS)
        memcpy(&sender, CMSG_DATA(header), sizeof sender);
    return sender.pid;
}

/* gVisor answers SO_PEERCRED with whoever asks. The agent then proves itself with its message. */
static bool is_connected_to(int connection, pid_t pid)
{
    struct ucred peer = {0};
    getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    if (peer.pid != getpid())
        return peer.pid == pid;
    return tgkill(pid, first_sender(connection), 0) == 0;
}

/* Anyone can connect to an abstract address. */
static int accept_from(int listener, pid_t pid)
{
    int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (connection < 0 || is_connected_to(connection, pid))
        return connection;
    close(connection);
    return -1;
}

static int request(pid_t pid, int listener, uint64_t token, char **problem)
{
    for (int try = 0; try < REQUEST_TRIES; try++) {
        if (!send_request(pid, token, problem))
            return -1;
        int connection = is_readable_within(listener, RESEND_MS) ? accept_from(listener, pid) : -1;
        if (connection >= 0)
            return connection;
    }
    *problem = g_strdup_printf("process %d did not answer within %d seconds; it may be out of "
                               "threads, or forbidden to use sockets",
                               pid, REQUEST_TRIES * RESEND_MS / 1000);
    return -1;
}

static void read_to_end(int connection, struct buffer *message)
{
    char chunk[1 << 16];
    ssize_t count;
    while (message->size < MAX_DUMP_BYTES && is_readable_within(connection, SILENCE_LIMIT_MS) &&
           (count = read(connection, chunk, sizeof chunk)) > 0)
        buffer_add(message, chunk, (size_t)count);
}

bool agent_request_dump(pid_t pid, struct snapshot *snapshot, char **problem)
{
    uint64_t random = (uint64_t)g_random_int() << 32 | g_random_int();
    uint64_t token = TOKEN_TAG | (random & ~TOKEN_TAG_MASK);
    int listener = listen_for(pid, token, problem);
    if (listener < 0)
        return false;
    int connection = request(pid, listener, token, problem);
    close(listener);
    if (connection < 0)
        return false;

    struct buffer message = {0};
    read_to_end(connection, &message);
    close(connection);
    bool whole = snapshot_decode(snapshot, message.bytes, message.size);
    buffer_free(&message);
    if (whole)
        return true;
    if (snapshot->header.format && snapshot->header.format != SNAPSHOT_FORMAT)
        *problem = g_strdup_printf("process %d has the agent of another release", pid);
    else
        *problem = g_strdup_printf("process %d sent no whole dump: it ended, ran out of memory, or "
                                   "answers only root",
                                   pid);
    return false;
}
