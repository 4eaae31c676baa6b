/* Allocates from many different stacks, which makes a tool's tables grow. */
#pragma once

#include "host.h"

static void branch(unsigned path, int depth);

OWN_FRAME static void go_left(unsigned path, int depth)
{
    branch(path, depth);
    __asm__ volatile("nop"); /* keeps the two functions from being merged */
}

OWN_FRAME static void go_right(unsigned path, int depth)
{
    branch(path, depth);
    NO_TAIL_CALL();
}

OWN_FRAME static void branch(unsigned path, int depth)
{
    if (depth == 0) {
        void *volatile block = malloc(1);
        free(block);
    } else {
        (path % 2 ? go_left : go_right)(path / 2, depth - 1);
    }
    NO_TAIL_CALL();
}

static inline void allocate_from_stacks(int count_bits)
{
    for (unsigned path = 0; path < 1U << count_bits; path++)
        branch(path, count_bits);
}
