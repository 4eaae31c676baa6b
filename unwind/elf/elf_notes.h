/* Reads the notes of an ELF file. */
#pragma once

#include "unwind/base/cursor.h"

#include <elf.h>

struct elf_note {
    uint32_t type;
    struct cursor name, contents;
};

/* Passes over one note in a segment that begins at `start`. False if it is cut short. */
static inline bool elf_notes_next(struct cursor *notes, const uint8_t *start, size_t alignment,
                                  struct elf_note *note)
{
    size_t padding = (alignment == 8 ? 8 : 4) - 1;
    uint32_t name_size = cursor_u32(notes), size = cursor_u32(notes);
    note->type = cursor_u32(notes);
    note->name = cursor_take(notes, name_size);
    cursor_take(notes, (size_t)(start - notes->at) & padding);
    note->contents = cursor_take(notes, size);
    cursor_take(notes, (size_t)(start - notes->at) & padding);
    return !note->contents.failed;
}

static inline bool elf_note_is_from(const struct elf_note *note, const char *name)
{
    return cursor_left(&note->name) == strlen(name) + 1 &&
           memcmp(note->name.at, name, strlen(name) + 1) == 0;
}

/* The build id in a segment of notes; empty if there is none. */
static inline struct cursor elf_notes_build_id(struct cursor notes, size_t alignment)
{
    struct elf_note note;
    for (const uint8_t *start = notes.at; cursor_left(&notes);)
        if (elf_notes_next(&notes, start, alignment, &note) && note.type == NT_GNU_BUILD_ID &&
            elf_note_is_from(&note, ELF_NOTE_GNU))
            return note.contents;
    return (struct cursor){0};
}
