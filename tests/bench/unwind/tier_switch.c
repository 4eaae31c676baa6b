/* The one thing that the benchmark needs and libstackshake.so does not export. */
#include "unwind/walk/helper.h"

__attribute__((visibility("default"))) void bench_use_tier_1(bool on)
{
    helper_use_tier_1(on);
}
