/* stackshake snapshot: reports on a run of `sites` that is still going on. It only copies the site
 * table, so the program is neither stopped nor sent a signal. */
#include "cli/base/commands.h"
#include "cli/base/flags.h"
#include "cli/base/message.h"
#include "site_summary.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define TABLE_PATH "/memfd:" SITE_TABLE_NAME " (deleted)"

enum {
    MAX_COPY_ROUNDS = 8
};

/* Both `stackshake sites` and each process of its run have the table mapped. Says why and returns 0
 * if this one has not. */
static uint64_t find_table_inode(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid), *maps = NULL;
    if (!g_file_get_contents(path, &maps, NULL, NULL)) {
        bool is_there = kill(pid, 0) == 0 || errno != ESRCH;
        message(is_there ? "cannot read the mappings of process %d; is it another user's?"
                         : "there is no process %d",
                pid);
        return 0;
    }
    const char *field = strstr(maps, " " TABLE_PATH "\n");
    if (!field) {
        message("process %d does not run under 'stackshake sites'", pid);
        return 0;
    }
    while (field > maps && *field == ' ')
        field--;
    while (field > maps && *field != ' ')
        field--;
    return g_ascii_strtoull(field, NULL, 10);
}

static int open_table_of(const char *process, uint64_t inode)
{
    g_autofree char *folder = g_build_filename("/proc", process, "fd", NULL);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *target = g_file_read_link(path, NULL);
        struct stat status;
        if (g_strcmp0(target, TABLE_PATH) == 0 && stat(path, &status) == 0 &&
            status.st_ino == inode)
            return open(path, O_RDONLY | O_CLOEXEC);
    }
    return -1;
}

/* Only `stackshake sites` keeps a descriptor, and a daemon is no longer its descendant. */
static int open_table(uint64_t inode)
{
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    int file = -1;
    for (const char *name; file < 0 && processes && (name = g_dir_read_name(processes));)
        if (g_ascii_isdigit(*name))
            file = open_table_of(name, inode);
    return file;
}

/* What has been copied may refer to records that were added meanwhile, so those are copied next. */
static struct site_table *copy_table(int file)
{
    struct site_table header = {0};
    if (pread(file, &header, sizeof header, 0) != sizeof header || header.magic != SITE_TABLE_MAGIC)
        return NULL;
    struct site_table *copy = mmap(NULL, header.size, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (copy == MAP_FAILED)
        return NULL;
    const uint32_t size = header.size;
    uint32_t copied = 0;
    for (int round = 0; round < MAX_COPY_ROUNDS && copied < MIN(header.used, size); round++) {
        ssize_t count = pread(file, (char *)copy + copied, MIN(header.used, size) - copied, copied);
        atomic_thread_fence(memory_order_acquire); /* `used` must be no older than the copy */
        if (count <= 0 || pread(file, &header, sizeof header, 0) != sizeof header)
            break;
        copied += (uint32_t)count;
    }
    copy->size = size;
    copy->used = copied;
    return copy;
}

static char **command_line_of(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", pid), *text = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &text, &size, NULL) || size == 0)
        return NULL;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (const char *word = text; word < text + size; word += strlen(word) + 1)
        g_strv_builder_add(words, word);
    return g_strv_builder_end(words);
}

static int summarise(const struct site_summary *summary, struct site_table *table, pid_t pid)
{
    if (table->orders.mode != RUN_SITES)
        return trouble("process %d runs under 'stackshake gc' or 'oom', not 'sites'", pid);
    if (weight_needs_frees(summary->weight) && !table->orders.follows_frees)
        return trouble("--sort %s needs a run that was started with --live", summary->sort);
    g_auto(GStrv) first =
        table->process_count <= TABLE_PIDS ? command_line_of(table->pids[0]) : NULL;
    g_auto(GStrv) given = command_line_of(pid);
    g_autoptr(Holdings) holdings = holdings_new();
    holdings_gather(holdings, table, RUNNING_PROCESSES);
    return site_summary_give(summary, table, holdings, first ?: given ?: (char *[]){"?", NULL})
               ? EXIT_CLEAN
               : EXIT_TROUBLE;
}

int snapshot_command(int argc, char **argv)
{
    g_auto(SiteSummary) summary = {.stream = stdout};
    g_autoptr(GOptionContext) context = g_option_context_new("PID");
    g_option_context_set_summary(
        context, "Reports what a run of 'stackshake sites' has counted so far, and "
                 "lets it go on.\nPID is that command's, or any process of its run.");
    site_summary_add_flags(&summary, context);
    if (!flags_parse(context, "snapshot", &argc, &argv) || !site_summary_check(&summary))
        return EXIT_TROUBLE;
    if (argc != 2)
        return trouble("usage: stackshake snapshot [options] PID");
    gint64 pid;
    if (!g_ascii_string_to_signed(argv[1], 10, 1, G_MAXINT, &pid, NULL))
        return trouble("'%s' is not a process id", argv[1]);

    uint64_t inode = find_table_inode((pid_t)pid);
    if (!inode)
        return EXIT_TROUBLE;
    int file = open_table(inode);
    if (file < 0)
        return trouble("the stackshake that started process %s has ended, or is another user's",
                       argv[1]);
    struct site_table *table = copy_table(file);
    close(file);
    if (!table)
        return trouble("cannot copy the site table of process %s; did another release start it?",
                       argv[1]);
    int status = summarise(&summary, table, (pid_t)pid);
    site_table_close(table);
    return status;
}
