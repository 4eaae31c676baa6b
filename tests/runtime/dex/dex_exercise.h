/* Calls everything that reads a kind of input, and aborts if the results contradict each other. The
 * fuzzers and the tests of damaged input share these. Each returns whether the input was accepted.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool exercise_dex(const uint8_t *bytes, size_t size);
bool exercise_register_maps(const uint8_t *bytes, size_t size);

/* A mapping; then, after a form feed, a trace. */
bool exercise_mapping(const uint8_t *bytes, size_t size);
