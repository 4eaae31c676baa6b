/* cmocka, after the headers that it needs first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* tally.awk lists the cause. */
#define skip_because(cause) (print_message("skipped %s: %s\n", __func__, cause), skip())

/* `fault` is the result of an invariant checker. */
#define assert_intact(fault) assert_string_equal((fault) ?: "intact", "intact")
