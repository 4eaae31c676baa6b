/* Reads the notes of an ELF file. */
#pragma once

#include "unwind/base/cursor.h"

#include <elf.h>

/* The build id in a segment of notes; empty if there is none. */
static inline struct cursor elf_notes_build_id(struct cursor notes, size_t alignment)
{
    size_t padding = (alignment == 8 ? 8 : 4) - 1;
    for (const uint8_t *start = notes.at; cursor_left(&notes);) {
        uint64_t name_size = cursor_unsigned(&notes, 4), size = cursor_unsigned(&notes, 4);
        uint64_t type = cursor_unsigned(&notes, 4);
        struct cursor name = cursor_take(&notes, name_size);
        cursor_take(&notes, (size_t)(start - notes.at) & padding);
        struct cursor contents = cursor_take(&notes, size);
        if (!contents.failed && type == NT_GNU_BUILD_ID && name_size == sizeof ELF_NOTE_GNU &&
            memcmp(name.at, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
            return contents;
        cursor_take(&notes, (size_t)(start - notes.at) & padding);
    }
    return (struct cursor){0};
}
