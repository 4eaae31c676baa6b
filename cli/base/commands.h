/* The subcommands. Each gets its name as argv[0], answers --help, and returns the exit status. */
#pragma once

int gc_command(int argc, char **argv);
int oom_command(int argc, char **argv);
int sites_command(int argc, char **argv);
int snapshot_command(int argc, char **argv);
int run_command(int argc, char **argv);
int dump_command(int argc, char **argv);
int symbolize_command(int argc, char **argv);
int report_command(int argc, char **argv);
int minidebug_command(int argc, char **argv);
int dex_command(int argc, char **argv);
