/* Recognises a test framework's running test in a stack, and its report of a failure in output. */
#pragma once

#include "results.h"

/* The frame of the test that is running in this stack, or null. */
const struct result_frame *tests_running_frame(const struct results *results,
                                               struct result_stack stack);

/* Names that test, with the help of its source file if that is at hand. The name is null if there
 * is none. The texts are interned. */
struct result_test tests_name_running(struct results *results, struct result_stack stack);

/* Where a framework begins to describe the first failed test in `output` that has not failed in
 * `usual` too, or null. */
const char *tests_find_failure(const char *output, const char *usual);

enum {
    TESTS_MAX_FAILED = 500
};

/* Appends the interned name of each test that `output` reports as failed, until `names` has
 * TESTS_MAX_FAILED. A name that comes again gets a number. */
void tests_list_failed(struct results *results, const char *output, GPtrArray *names);
