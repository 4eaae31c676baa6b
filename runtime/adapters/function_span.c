/* Finds a function by its entry in the module's .eh_frame. */
#include "function_span.h"

#include "unwind/cfi/frame_table.h"
#include "unwind/space/space.h"
#include "unwind/walk/frame_symbol.h"

#include <dlfcn.h>

struct function_span function_span_at(uintptr_t address)
{
    if (!space_is_own()) {
        struct function_span span = {0};
        span.size = module_function_find(address, &span.start);
        return span;
    }
    struct dl_find_object object;
    if (_dl_find_object((void *)address, &object) != 0 || !object.dlfo_eh_frame)
        return (struct function_span){0};
    uintptr_t start = (uintptr_t)object.dlfo_map_start;
    struct frame_table table = {.bytes = object.dlfo_map_start,
                                .size = (uintptr_t)object.dlfo_map_end - start,
                                .address = start};
    struct frame_header header;
    struct fde fde;
    if (!frame_header_read(&header, &table, (uintptr_t)object.dlfo_eh_frame - start) ||
        frame_header_find(&header, &table, address, &fde) != LOOKUP_FOUND)
        return (struct function_span){0};
    return (struct function_span){fde.start, fde.end - fde.start};
}
