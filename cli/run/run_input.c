/* Gives every run the same standard input. */
#include "run_input.h"

#include "cli/base/message.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHUNK_BYTES = 64 << 10,
    REMEMBERED_MAX_BYTES = 1 << 30,
};

static GByteArray *remembered;
static bool has_ended;

static int reopen_file(void)
{
    int file = open("/proc/self/fd/0", O_RDONLY | O_CLOEXEC);
    if (file >= 0)
        lseek(file, lseek(STDIN_FILENO, 0, SEEK_CUR), SEEK_SET);
    return file;
}

int run_input_open(struct run_input *input)
{
    *input = (struct run_input){.pipe = -1};
    struct stat status;
    if (fstat(STDIN_FILENO, &status) != 0 || isatty(STDIN_FILENO))
        return open("/dev/null", O_RDONLY | O_CLOEXEC);
    int file = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) ? -1 : reopen_file();
    if (file >= 0)
        return file;

    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    input->pipe = ends[1];
    if (!remembered)
        remembered = g_byte_array_new();
    return ends[0];
}

static bool needs_more(const struct run_input *input)
{
    return input->sent == remembered->len && !has_ended;
}

struct pollfd run_input_wait(const struct run_input *input)
{
    if (input->pipe >= 0 && needs_more(input))
        return (struct pollfd){.fd = STDIN_FILENO, .events = POLLIN};
    return (struct pollfd){.fd = input->pipe, .events = POLLOUT};
}

static void read_more(void)
{
    /* Another run's pump may have taken what was there. */
    if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) != 1)
        return;
    guint8 chunk[CHUNK_BYTES];
    ssize_t size = read(STDIN_FILENO, chunk, sizeof chunk);
    if (size > 0 && remembered->len >= REMEMBERED_MAX_BYTES)
        message("standard input is cut after 1 GiB; redirect it from a file instead of a pipe");
    if (size > 0 && remembered->len < REMEMBERED_MAX_BYTES)
        g_byte_array_append(remembered, chunk, (guint)size);
    else if (size >= 0 || (errno != EAGAIN && errno != EINTR))
        has_ended = true;
}

void run_input_pump(struct run_input *input)
{
    if (needs_more(input))
        read_more();
    if (needs_more(input))
        return;
    size_t left = remembered->len - input->sent;
    ssize_t size = left ? write(input->pipe, remembered->data + input->sent, left) : 0;
    if (size > 0)
        input->sent += (size_t)size;
    else if (size == 0 || errno != EAGAIN)
        run_input_close(input);
}

void run_input_close(struct run_input *input)
{
    if (input->pipe >= 0)
        close(input->pipe);
    input->pipe = -1;
}
