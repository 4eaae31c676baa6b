/* Any bytes as a core file. */
#include "core_exercise.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    core_exercise(bytes, size);
    return 0;
}
