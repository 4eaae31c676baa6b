/* Makes a dump of a core file, and says which of the files behind it cannot be used. */
#include "core_dump.h"

#include "agent/shared/snapshot_print.h"
#include "cli/base/message.h"
#include "dump_client.h"
#include "outside_survey.h"
#include "source_naming.h"
#include "unwind/space/core_space.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>

static char *build_id_text(const struct file_identity *file)
{
    struct buffer digits = {0};
    snapshot_print_build_id(file, &digits);
    char *text =
        digits.size ? g_strconcat("build id ", digits.bytes, NULL) : g_strdup("no build id");
    buffer_free(&digits);
    return text;
}

/* Null for a file that is used. */
static char *describe_file(const struct core_file *file)
{
    g_autofree char *wanted = build_id_text(&file->wanted), *found = build_id_text(&file->found);
    g_autofree char *path = g_strdelimit(g_strdup(file->path), "\n", '?');
    if (file->state == CORE_FILE_SAME || file->state == CORE_FILE_UNCHECKED)
        return NULL;
    if (file->state == CORE_FILE_MISSING)
        return g_strdup_printf("%s is missing or unreadable (%s)", path, wanted);
    if (strcmp(wanted, found) != 0)
        return g_strdup_printf("%s is a different file: it has %s, and the process had %s", path,
                               found, wanted);
    return g_strdup_printf(
        "%s is a different file: its headers are not those that the process had%s", path,
        file->wanted.build_id_size ? ", as in a separate debug file" : "");
}

/* gcore notes the signal that stopped the process. */
static bool ends_with_core(int signal)
{
    static const int signals[] = {SIGQUIT, SIGILL,  SIGTRAP, SIGABRT, SIGBUS,
                                  SIGFPE,  SIGSEGV, SIGXCPU, SIGXFSZ, SIGSYS};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        if (signals[i] == signal)
            return true;
    return false;
}

static void describe_crash(const struct core_layout *layout, GString *remark)
{
    if (!ends_with_core(layout->signal))
        return;
    struct buffer text = {0};
    snapshot_print_crash(&(struct crash_note){layout->signal, layout->threads[0].tid,
                                              layout->is_fault, layout->fault_address},
                         &text);
    g_string_append_printf(remark, "%s\n", text.bytes ?: "");
    buffer_free(&text);
}

/* Returns false if `program` was given, and is not the one that the process ran. */
static bool describe_files(const struct core_files *files, const char *program, GString *remark)
{
    bool has_program = false;
    unsigned unchecked = 0;
    for (size_t i = 0; i < files->count; i++) {
        const struct core_file *file = &files->files[i];
        g_autofree char *fault = describe_file(file);
        has_program |= file->is_program;
        unchecked += file->state == CORE_FILE_UNCHECKED;
        if (fault && program && file->is_program) {
            message("%s", fault);
            return false;
        }
        if (fault && !strstr(remark->str, fault))
            g_string_append_printf(remark, "%s. A walk stops at its code.%s\n", fault,
                                   file->is_program ? " Give the right one with --exe." : "");
    }
    if (unchecked)
        g_string_append_printf(remark,
                               "The core lacks the build ids of %u of its files. If one has been "
                               "replaced since, its frames are wrong.\n",
                               unchecked);
    if (!has_program)
        g_string_append(remark, "The core does not say which program the process ran.\n");
    return true;
}

static enum core_outcome survey(struct core_space *core, const char *path,
                                const struct stat *status, const char *program,
                                struct snapshot *snapshot)
{
    const struct core_layout *layout = &core->layout;
    g_autoptr(GString) remark = g_string_new(NULL);
    describe_crash(layout, remark);
    bool is_truncated = layout->promised_size > (uint64_t)status->st_size;
    if (is_truncated) {
        message(
            "%s is truncated: it has %jd of %ju bytes. Was 'ulimit -c' too low, or the disk full?",
            path, (intmax_t)status->st_size, (uintmax_t)layout->promised_size);
        g_string_append(remark, "The core is truncated, so frames may be missing.\n");
    }
    if (!describe_files(&core->files, program, remark))
        return CORE_REFUSED;
    struct outside_subject subject = {&core->space, layout->pid, status->st_mtime,
                                      layout->command_line, remark->str};
    const char *failure = outside_survey_take(&subject, snapshot);
    if (failure)
        message("%s could not be read: %s", path, failure);
    return failure ? CORE_REFUSED : is_truncated ? CORE_READ_IN_PART : CORE_READ;
}

/* Says why it fails. */
static struct cursor map_file(const char *path, struct stat *status)
{
    struct cursor bytes = core_file_map(path, status);
    if (bytes.failed)
        message("cannot read %s: %s", path,
                errno == ESPIPE ? "it is not a regular file; save it to one first"
                                : g_strerror(errno));
    return bytes;
}

enum core_outcome core_dump_take(const char *path, const char *program, unsigned flags,
                                 struct snapshot *snapshot)
{
    struct stat status;
    struct cursor bytes = program ? map_file(program, &status) : (struct cursor){0};
    core_file_unmap(bytes);
    if (bytes.failed || (bytes = map_file(path, &status)).failed)
        return CORE_REFUSED;

    struct core_space core;
    struct snapshot received = {0};
    const char *fault = core_space_open(&core, bytes, program);
    if (fault)
        message("%s %s", path, fault);
    enum core_outcome outcome =
        fault ? CORE_REFUSED : survey(&core, path, &status, program, &received);
    if (outcome != CORE_REFUSED)
        source_naming_copy(snapshot, &received, 0, flags & DUMP_HIDES_RUNTIME);
    snapshot_free(&received);
    core_space_close(&core);
    core_file_unmap(bytes);
    return outcome;
}
