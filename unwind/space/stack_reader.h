/* The one way in which a careful walk reads memory: never before it is known to be readable. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A reader lives for one walk only, since a coroutine's stack can be unmapped before the next. */
struct stack_reader {
    uintptr_t low, high; /* what can be read without asking the kernel */
    uintptr_t shift;     /* from an address in that window to where its bytes are */
    uint8_t *page;       /* if set, the current space is copied here, a page at a time */
};

/* The slow half of stack_reader_read: it moves the window to `address`, and reads there. */
bool stack_reader_move(struct stack_reader *reader, uintptr_t address, uintptr_t *value);

/* Reads one word. A read outside the window costs a system call. */
static inline bool stack_reader_read(struct stack_reader *reader, uintptr_t address,
                                     uintptr_t *value)
{
    if (address < reader->low || address >= reader->high || reader->high - address < sizeof *value)
        return stack_reader_move(reader, address, value);
    __builtin_memcpy(value, (const void *)(address + reader->shift), sizeof *value);
    return true;
}
