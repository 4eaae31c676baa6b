/* cmocka, after the headers that it needs first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* tally.awk lists the cause. */
#define skip_because(cause) (print_message("skipped %s: %s\n", __func__, cause), skip())
