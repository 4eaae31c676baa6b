/* Starts one run. */
#include "run_spawn.h"

#include "agent/shared/options.h"
#include "cli/base/message.h"
#include "cli/table/injection_list.h"
#include "one_test.h"
#include "progress.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct {
    const char *path;
    char **command;
    char **environment;
    char *own_pid; /* as /proc knows it */
    sigset_t mask;
} every_run;

void run_spawn_start(const char *path, char **command, const sigset_t *mask)
{
    every_run.path = path;
    every_run.command = command;
    every_run.environment = g_get_environ();
    every_run.own_pid = g_file_read_link("/proc/self", NULL);
    every_run.mask = *mask;
}

static void choose(struct site_table *table, const struct listed_injection *injection)
{
    struct table_site *site = site_table_site(table, injection->site);
    struct table_choice *choice = NULL;
    if (site)
        choice = site->choice ? site_table_at(table, site->choice)
                              : site_table_allocate(table, sizeof *choice);
    if (!choice)
        return;
    site->choice = site_table_ref(table, choice);
    choice->hits |= injection->hit;
    if (injection->hit)
        choice->collections[__builtin_ctz(injection->hit)] = (uint8_t)injection->collections;
    else
        choice->as_usual = true;
}

static void give_role(struct site_table *table, uint64_t id, enum object_role role)
{
    struct table_site *site = site_table_site(table, id);
    if (site)
        site->role = (uint8_t)role;
}

/* The table has no name in any folder, so nothing is left behind when this process is killed. */
static bool make_table(struct run *run)
{
    const struct run_request *request = &run->request;
    run->table_file = memfd_create(SITE_TABLE_NAME, MFD_CLOEXEC);
    if (run->table_file < 0 || !(run->table = site_table_create(run->table_file, &request->orders)))
        return false;
    for (guint i = 0; request->chosen && i < request->chosen->len; i++)
        choose(run->table, injection_list_at(request->chosen, i));
    for (guint i = 0; request->excluded && i < request->excluded->len; i++) {
        struct table_site *site =
            site_table_site(run->table, g_array_index(request->excluded, uint64_t, i));
        if (site)
            site->excluded = true;
    }
    if (request->watched)
        give_role(run->table, request->watched, ROLE_WATCHED);
    for (guint i = 0; request->kept && i < request->kept->len; i++)
        give_role(run->table, g_array_index(request->kept, uint64_t, i), ROLE_KEPT);
    return true;
}

/* As a shell does with a script that has no #! line. */
static int spawn_in_shell(pid_t *pid, const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *attributes, char **command, char **environment)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "/bin/sh", every_run.path, NULL);
    g_strv_builder_addv(builder, (const char **)command + 1);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return posix_spawn(pid, words[0], actions, attributes, words, environment);
}

/* A run with `streams` also gets a session, so that all of it can be ended, and so that it cannot
 * be stopped for touching the terminal. */
static int spawn(struct run *run, const int *streams)
{
    g_autofree char *table = g_strdup_printf("/proc/%s/fd/%d", every_run.own_pid, run->table_file);
    g_auto(GStrv) environment = g_environ_setenv(g_strdupv(every_run.environment),
                                                 agent_options[OPTION_TABLE].variable, table, TRUE);
    const char *test = run->request.test;
    g_auto(GStrv) command =
        test ? one_test_command(every_run.command, test) : g_strdupv(every_run.command);
    if (test)
        environment = one_test_environment(environment, test);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int file = STDIN_FILENO; streams && file <= STDERR_FILENO; file++)
        posix_spawn_file_actions_adddup2(&actions, streams[file], file);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &every_run.mask);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK | (streams ? POSIX_SPAWN_SETSID : 0));

    int error = posix_spawn(&run->pid, every_run.path, &actions, &attributes, command, environment);
    if (error == ENOEXEC)
        error = spawn_in_shell(&run->pid, &actions, &attributes, command, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static int spawn_with_pipes(struct run *run)
{
    int streams[] = {run_input_open(&run->input), -1, -1};
    bool is_shown = run->request.streams == STREAMS_SHOWN;
    int error = streams[0] >= 0 && run_output_open(&run->output, is_shown, streams + 1)
                    ? spawn(run, streams)
                    : errno;
    for (size_t i = 0; i < G_N_ELEMENTS(streams); i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return error;
}

bool run_spawn(struct run *run)
{
    bool has_table = make_table(run);
    int error = !has_table                                  ? errno
                : run->request.streams == STREAMS_INHERITED ? spawn(run, NULL)
                                                            : spawn_with_pipes(run);
    if (!error)
        return true;
    progress_clear();
    if (!has_table)
        message("cannot make the site table: %s", strerror(error));
    else if (error == ENOENT && access(every_run.path, X_OK) == 0)
        message("cannot run %s: its interpreter is missing", every_run.command[0]);
    else
        message("cannot run %s: %s", every_run.command[0], strerror(error));
    return false;
}
