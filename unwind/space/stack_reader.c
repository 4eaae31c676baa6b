/* Moves a stack reader's window. */
#include "stack_reader.h"

#include "space.h"

bool stack_reader_move(struct stack_reader *reader, uintptr_t address, uintptr_t *value)
{
    uintptr_t page = min_page_start(address);
    if (address - page > MIN_PAGE_BYTES - sizeof *value)
        return (reader->page ? space_copy : memory_copy_probed)(value, address, sizeof *value);

    if (reader->page) {
        reader->low = reader->high = 0;
        if (!space_copy(reader->page, page, MIN_PAGE_BYTES))
            return false;
        reader->shift = (uintptr_t)reader->page - page;
    } else if (!memory_is_readable(page)) {
        return false;
    }
    if (page != reader->high)
        reader->low = page;
    reader->high = page + MIN_PAGE_BYTES;
    __builtin_memcpy(value, (const void *)(address + reader->shift), sizeof *value);
    return true;
}
