/* Takes in what a run prints. */
#include "run_output.h"

#include "cli/results/tests.h"
#include "runtime/adapters/runtime_facts.h"

#include "progress.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    CHUNK_BYTES = 64 << 10,
    START_BYTES = 1 << 20,
    TAIL_BYTES = 2 << 10,
    LAST_LINES = 12,
    QUOTED_LINE_BYTES = 200,
};

bool run_output_open(struct run_output *output, bool is_shown, int ends[RUN_STREAMS])
{
    *output = (struct run_output){.pipes = {-1, -1},
                                  .is_shown = is_shown,
                                  .start = {g_string_new(NULL), g_string_new(NULL)},
                                  .tail = g_string_new(NULL)};
    for (int stream = 0; stream < RUN_STREAMS; stream++) {
        int both[2];
        if (pipe2(both, O_CLOEXEC) != 0)
            return false;
        fcntl(both[0], F_SETFL, O_NONBLOCK);
        output->pipes[stream] = both[0];
        ends[stream] = both[1];
    }
    return true;
}

/* If nobody reads it any more, the run must still go on as the others do. */
static void pass_on(int stream, const char *bytes, size_t size)
{
    int file = stream == RUN_STDOUT ? STDOUT_FILENO : STDERR_FILENO;
    if (size)
        progress_make_way(bytes[size - 1] == '\n');
    while (size) {
        ssize_t written = write(file, bytes, size);
        if (written < 0 && errno == EAGAIN && poll(&(struct pollfd){file, POLLOUT, 0}, 1, -1) >= 0)
            continue;
        if (written <= 0)
            return;
        bytes += written;
        size -= (size_t)written;
    }
}

static void keep(struct run_output *output, int stream, const char *bytes, size_t size)
{
    if (output->start[stream]->len < START_BYTES)
        g_string_append_len(output->start[stream], bytes, (gssize)size);
    size_t last = MIN(size, TAIL_BYTES);
    g_string_append_len(output->tail, bytes + size - last, (gssize)last);
    if (output->tail->len > TAIL_BYTES)
        g_string_erase(output->tail, 0, (gssize)(output->tail->len - TAIL_BYTES));
    if (stream == RUN_STDOUT) {
        output->stdout_checksum =
            (uint32_t)crc32_z(output->stdout_checksum, (const Bytef *)bytes, size);
        output->stdout_size += size;
    }
}

static void close_stream(struct run_output *output, int stream)
{
    if (output->pipes[stream] >= 0)
        close(output->pipes[stream]);
    output->pipes[stream] = -1;
}

void run_output_pump(struct run_output *output, int stream)
{
    char chunk[CHUNK_BYTES];
    ssize_t size = read(output->pipes[stream], chunk, sizeof chunk);
    if (size <= 0) {
        if (size == 0 || errno != EAGAIN)
            close_stream(output, stream);
        return;
    }
    keep(output, stream, chunk, (size_t)size);
    if (output->is_shown)
        pass_on(stream, chunk, (size_t)size);
}

bool run_output_is_open(const struct run_output *output)
{
    return output->pipes[RUN_STDOUT] >= 0 || output->pipes[RUN_STDERR] >= 0;
}

void run_output_close(struct run_output *output)
{
    close_stream(output, RUN_STDOUT);
    close_stream(output, RUN_STDERR);
}

void run_output_free(struct run_output *output)
{
    if (!output->tail)
        return;
    run_output_close(output);
    g_string_free(output->start[RUN_STDOUT], TRUE);
    g_string_free(output->start[RUN_STDERR], TRUE);
    g_string_free(output->tail, TRUE);
}

static char *last_lines(const struct run_output *output)
{
    const char *text = output->tail->str;
    size_t end = output->tail->len, start = end;
    for (unsigned lines = 0; start > 0; start--)
        if (text[start - 1] == '\n' && start != end && ++lines == LAST_LINES)
            break;
    char *lines = g_memdup2(text + start, end - start + 1);
    for (size_t i = 0; i < end - start; i++)
        if (lines[i] == '\0')
            lines[i] = '?';
    return lines;
}

bool run_output_is_cut(const struct run_output *output)
{
    return MAX(output->start[RUN_STDOUT]->len, output->start[RUN_STDERR]->len) >= START_BYTES;
}

void run_output_show(const struct run_output *output)
{
    for (int stream = 0; stream < RUN_STREAMS; stream++)
        pass_on(stream, output->start[stream]->str, output->start[stream]->len);
    if (run_output_is_cut(output)) {
        g_autofree char *last = last_lines(output);
        g_autofree char *ending = g_strconcat("\n[stackshake: output left out]\n", last, NULL);
        pass_on(RUN_STDERR, ending, strlen(ending));
    }
}

bool run_output_same_stdout(const struct run_output *one, const struct run_output *other)
{
    return one->stdout_size == other->stdout_size && one->stdout_checksum == other->stdout_checksum;
}

static char *line_from(const GString *text, size_t start)
{
    if (start == text->len)
        return g_strdup("(the end of the output)");
    return g_strndup(text->str + start, MIN(strcspn(text->str + start, "\n"), QUOTED_LINE_BYTES));
}

char *run_output_ending(const struct run_output *output, const struct run_output *usual)
{
    const GString *errors = output->start[RUN_STDERR];
    for (const struct runtime_facts *const *facts = runtime_facts; *facts; facts++) {
        const char *start = (*facts)->abort_reason;
        const char *reason = start ? strstr(errors->str, start) : NULL;
        if (!reason || !strstr(reason, (*facts)->abort_report))
            continue;
        g_autofree char *line = line_from(errors, (size_t)(reason - errors->str));
        return g_strconcat(line, "\n", NULL);
    }
    /* After a failed test, the last lines are often only totals, or those of rake. */
    for (int stream = 0; stream < RUN_STREAMS; stream++) {
        const char *failure =
            tests_find_failure(output->start[stream]->str, usual->start[stream]->str);
        const char *end = failure;
        for (unsigned lines = 0;
             failure && *end && lines < LAST_LINES && end < failure + TAIL_BYTES; end++)
            lines += *end == '\n';
        if (failure)
            return g_strndup(failure, (size_t)(end - failure));
    }
    return last_lines(output);
}

char *run_output_difference(const struct run_output *output, const struct run_output *usual)
{
    const GString *got = output->start[RUN_STDOUT], *wanted = usual->start[RUN_STDOUT];
    size_t line = 1, line_start = 0, same = 0;
    for (; same < got->len && same < wanted->len && got->str[same] == wanted->str[same]; same++) {
        if (got->str[same] == '\n') {
            line++;
            line_start = same + 1;
        }
    }
    if (same >= START_BYTES)
        return last_lines(output);
    g_autofree char *got_line = line_from(got, line_start);
    g_autofree char *wanted_line = line_from(wanted, line_start);
    return g_strdup_printf("line %zu without stress: %s\nline %zu under stress:   %s\n", line,
                           wanted_line, line, got_line);
}
