/* Reads the code around a pc. */
#include "instructions.h"

#include "unwind/space/space.h"

#include <string.h>

struct code_window code_window_within(uintptr_t pc, uintptr_t low, uintptr_t high)
{
    struct code_window code = {.pc = pc};
    uintptr_t first = pc - CODE_WINDOW_SIDE, end = pc + CODE_WINDOW_SIDE;
    low = low > first ? low : first;
    high = high < end ? high : end;
    if (low < high && space_is_own())
        memcpy(code.bytes + (low - first), (const void *)low, high - low);
    else if (low < high)
        space_copy(code.bytes + (low - first), low, high - low);
    return code;
}

struct code_window code_window_probed(uintptr_t pc)
{
    uintptr_t low = min_page_start(pc - CODE_WINDOW_SIDE),
              last = min_page_start(pc + CODE_WINDOW_SIDE - 1);
    bool low_is_readable = space_is_readable(low);
    bool last_is_readable = last == low ? low_is_readable : space_is_readable(last);
    return code_window_within(pc, low_is_readable ? low : low + MIN_PAGE_BYTES,
                              last_is_readable ? last + MIN_PAGE_BYTES : last);
}
