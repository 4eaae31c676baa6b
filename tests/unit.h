/* cmocka, after the headers that it needs first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* tally.awk lists the cause. */
#define skip_because(cause) (print_message("skipped %s: %s\n", __func__, cause), skip())

/* As in check.sh. The cause is a string literal. */
#define skip_under(emulator, cause)                                                                \
    (is_under(emulator) ? skip_because("under " emulator ", " cause) : (void)0)
#define needs_real_kernel(cause)                                                                   \
    (is_under("qemu-user") ? skip_because("needs a real kernel: " cause) : (void)0)

static inline int is_under(const char *emulator)
{
    return strncmp(getenv("EMULATOR") ?: "", emulator, strlen(emulator)) == 0;
}

/* A time limit, in any unit, with allowance for an emulator. */
static inline unsigned scaled_time(unsigned limit)
{
    return limit * (unsigned)strtoul(getenv("TIME_SCALE") ?: "1", NULL, 10);
}

/* `fault` is the result of an invariant checker. */
#define assert_intact(fault) assert_string_equal((fault) ?: "intact", "intact")
