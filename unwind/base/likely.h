/* Tells the compiler how to lay out the hot paths. */
#pragma once

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define UNPREDICTABLE(condition) __builtin_expect_with_probability(!!(condition), 1, 0.5)
