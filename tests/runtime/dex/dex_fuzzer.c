/* The libFuzzer entry of the three parsers. The build names one of them as EXERCISE. */
#include "dex_exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    EXERCISE(bytes, size);
    return 0;
}
