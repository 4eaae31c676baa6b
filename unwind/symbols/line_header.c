/* Reads the header of a DWARF line program. */
#include "line_header.h"

#include "unwind/base/array.h"

#include <dwarf.h>

enum {
    OLDEST_VERSION = 2,
    NEWEST_VERSION = 5
};

struct header_reader {
    struct cursor bytes;
    const struct line_sections *sections;
    size_t offset_size;
};

static const char *take_string(struct cursor *bytes)
{
    struct cursor string = cursor_until(bytes, '\0');
    return bytes->failed ? NULL : (const char *)string.at;
}

static const char *take_string_in(struct header_reader *reader, struct cursor section)
{
    section = cursor_after(section, cursor_unsigned(&reader->bytes, reader->offset_size));
    return take_string(&section);
}

/* A field is a string, which goes to `name`, or a number, which goes to `folder`. */
static struct line_file take_field(struct header_reader *reader, uint64_t form)
{
    struct cursor *bytes = &reader->bytes;
    switch (form) {
    case DW_FORM_string:
        return (struct line_file){.name = take_string(bytes)};
    case DW_FORM_line_strp:
        return (struct line_file){.name = take_string_in(reader, reader->sections->line_strings)};
    case DW_FORM_strp:
        return (struct line_file){.name = take_string_in(reader, reader->sections->strings)};
    case DW_FORM_udata:
        return (struct line_file){.folder = cursor_leb(bytes, false)};
    case DW_FORM_data1:
        return (struct line_file){.folder = cursor_byte(bytes)};
    case DW_FORM_data2:
        return (struct line_file){.folder = cursor_u16(bytes)};
    case DW_FORM_data4:
        return (struct line_file){.folder = cursor_u32(bytes)};
    case DW_FORM_data8:
    case DW_FORM_data16:
        cursor_take(bytes, form == DW_FORM_data8 ? 8 : 16);
        return (struct line_file){0};
    case DW_FORM_block:
        cursor_take(bytes, cursor_leb(bytes, false));
        return (struct line_file){0};
    default:
        cursor_fail(bytes);
        return (struct line_file){0};
    }
}

/* From DWARF 5, a list begins with the meaning and form of each field of its entries. */
static bool read_described_list(struct header_reader *reader, struct line_file **list,
                                size_t *count)
{
    struct cursor *bytes = &reader->bytes;
    unsigned field_count = cursor_byte(bytes);
    const struct cursor first_field = *bytes;
    for (unsigned i = 0; i < 2 * field_count; i++)
        cursor_leb(bytes, false);

    for (uint64_t left = cursor_leb(bytes, false); left && field_count && !bytes->failed; left--) {
        struct line_file entry = {0};
        struct cursor fields = first_field;
        for (unsigned i = 0; i < field_count; i++) {
            uint64_t meaning = cursor_leb(&fields, false);
            struct line_file field = take_field(reader, cursor_leb(&fields, false));
            if (meaning == DW_LNCT_path)
                entry.name = field.name;
            else if (meaning == DW_LNCT_directory_index)
                entry.folder = field.folder;
        }
        if (!ARRAY_APPEND(*list, *count, entry))
            return false;
    }
    return !bytes->failed;
}

/* Before that, it counts from 1 and ends with an empty name. */
static bool read_plain_list(struct cursor *bytes, struct line_file **list, size_t *count,
                            bool is_of_files)
{
    for (struct line_file entry = {0}; ARRAY_APPEND(*list, *count, entry);) {
        entry.name = take_string(bytes);
        if (!entry.name || !*entry.name)
            return entry.name != NULL;
        if (is_of_files) {
            entry.folder = cursor_leb(bytes, false);
            cursor_leb(bytes, false); /* time */
            cursor_leb(bytes, false); /* size */
        }
    }
    return false;
}

bool line_header_read(struct line_header *header, const struct line_sections *sections,
                      uint64_t offset)
{
    struct cursor section = cursor_after(sections->lines, offset);
    size_t offset_size;
    struct cursor rest = cursor_take_dwarf_unit(&section, &offset_size);
    unsigned version = cursor_u16(&rest);
    if (version >= 5)
        cursor_take(&rest, 2); /* sizes of an address and a segment */
    struct header_reader reader = {cursor_take(&rest, cursor_unsigned(&rest, offset_size)),
                                   sections, offset_size};

    struct cursor *bytes = &reader.bytes;
    *header = (struct line_header){.program = rest, .address_step = cursor_byte(bytes)};
    if (version >= 4)
        cursor_byte(bytes); /* operations per instruction, which only VLIW processors have */
    cursor_byte(bytes);     /* whether a row is a statement */
    header->line_base = (int8_t)cursor_byte(bytes);
    header->line_range = cursor_byte(bytes);
    header->first_special_opcode = cursor_byte(bytes);
    header->operand_counts = cursor_bytes(bytes, header->first_special_opcode - UINT64_C(1));
    if (bytes->failed || version < OLDEST_VERSION || version > NEWEST_VERSION ||
        !header->line_range)
        return false;
    if (version >= 5)
        return read_described_list(&reader, &header->folders, &header->folder_count) &&
               read_described_list(&reader, &header->files, &header->file_count);
    return read_plain_list(bytes, &header->folders, &header->folder_count, false) &&
           read_plain_list(bytes, &header->files, &header->file_count, true);
}

void line_header_free(struct line_header *header)
{
    free(header->folders);
    free(header->files);
    *header = (struct line_header){0};
}
