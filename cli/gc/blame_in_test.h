/* Shortens the search for the collections to blame, by running only the test that has failed. */
#pragma once

#include "blame.h"

/* `run` has failed under stress. If its failure can be blamed within one test, and the whole
 * command fails with those collections too, this returns that run as confirmed and leaves the test
 * selected in `stress`. Otherwise the verdict is another, and there is no evidence. */
struct blame blame_in_test(struct stress *stress, const struct run *run);
