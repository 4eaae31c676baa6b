/* Repeatable random numbers for the property tests. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* Seeds from $SEED, says so, and returns $ROUNDS or else `rounds`. */
static inline long seeded_rounds(long rounds)
{
    const char *seed = getenv("SEED"), *wanted = getenv("ROUNDS");
    printf("SEED=%s\n", seed ? seed : "1");
    srand48(seed ? strtol(seed, NULL, 0) : 1);
    return wanted ? strtol(wanted, NULL, 0) : rounds;
}

static inline uint32_t below(uint32_t limit)
{
    return (uint32_t)(drand48() * limit);
}

/* As often small as large, to reach every width of an encoding. */
static inline uint32_t of_any_width(unsigned bits)
{
    return below(2U << below(bits));
}
