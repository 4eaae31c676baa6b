/* The stackshake command: picks a subcommand. */
#include "cli/base/commands.h"
#include "cli/base/message.h"

#include <stdio.h>
#include <string.h>

static const struct command {
    const char *name;
    const char *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"gc", "force garbage collections, and blame the ones that break a command", gc_command},
    {"oom", "fail allocations, and report the crashes and hangs that follow", oom_command},
    {"sites", "count what a command allocates and holds, per stack", sites_command},
    {"snapshot", "report on a run of sites that is still going on", snapshot_command},
    {"run", "run a command so that SIGQUIT prints every thread's stack", run_command},
    {"dump", "print every thread's stack of a process, a tree or a core", dump_command},
    {"symbolize", "add functions and lines to a saved dump", symbolize_command},
    {"report", "merge results files; write text, HTML, JUnit, pprof and more", report_command},
    {"minidebug", "strip a program or library, but keep its backtraces", minidebug_command},
    {"dex", "list positions, sizes and register maps of DEX files; retrace", dex_command},
    {NULL, NULL, NULL},
};

static void print_usage(FILE *stream)
{
    fputs("usage: stackshake SUBCOMMAND [options] ...\n\n", stream);
    for (const struct command *command = commands; command->name; command++)
        fprintf(stream, "  %-10s %s\n", command->name, command->summary);
    fputs("\n'stackshake SUBCOMMAND --help' lists its options; --version prints the version.\n",
          stream);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_TROUBLE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_usage(stdout);
        return EXIT_CLEAN;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("stackshake " STACKSHAKE_VERSION);
        return EXIT_CLEAN;
    }
    for (const struct command *command = commands; command->name; command++)
        if (strcmp(argv[1], command->name) == 0)
            return command->run(argc - 1, argv + 1);
    return trouble("unknown subcommand '%s'; see 'stackshake --help'", argv[1]);
}
