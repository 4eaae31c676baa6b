/* What the tool itself says, on standard error, and how it exits. */
#pragma once

enum exit_status {
    EXIT_CLEAN = 0,
    EXIT_FINDING = 1,
    EXIT_TROUBLE = 2,     /* bad usage, bad input, or nothing was tested */
    EXIT_SIGNALLED = 128, /* plus the signal, as a shell reports a command that one killed */
};

/* Prints "stackshake: ", the text and a newline. */
__attribute__((format(printf, 1, 2))) void message(const char *format, ...);

/* The same; returns EXIT_TROUBLE, for `return trouble(...)`. */
__attribute__((format(printf, 1, 2))) int trouble(const char *format, ...);
