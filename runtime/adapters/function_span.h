/* Finds the extent of a function that may have no symbol. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct function_span {
    uintptr_t start, size;
};

/* The function that holds `address`, or else an empty span. The module must stay loaded meanwhile.
 * Async-signal-safe. */
struct function_span function_span_at(uintptr_t address);

static inline bool function_span_holds(struct function_span span, uintptr_t address)
{
    return address - span.start < span.size;
}
