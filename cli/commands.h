/* The subcommands. Each gets its own name as argv[0], answers --help, and returns the exit status.
 */
#pragma once
