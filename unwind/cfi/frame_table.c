/* Finds the entry for an address in .eh_frame or .debug_frame. */
#include "frame_table.h"

#include "unwind/base/array.h"

#include <dwarf.h>

enum {
    ENCODING_FORMAT = 0x0f
};

struct cie {
    uint8_t pointer_encoding;
    bool has_augmentation_data;
};

struct entry {
    struct cursor body; /* after the id */
    bool is_cie;
    uint64_t cie_offset;
    size_t next; /* 0 at the terminator */
};

static struct cursor table_from(const struct frame_table *table, uint64_t offset)
{
    return cursor_after(cursor_over(table->bytes, table->size), offset);
}

static uint64_t read_encoded_number(struct cursor *cursor, uint8_t encoding)
{
    bool is_signed = encoding & DW_EH_PE_signed;
    switch (encoding & ENCODING_FORMAT & ~DW_EH_PE_signed) {
    case DW_EH_PE_uleb128:
        return cursor_leb(cursor, is_signed);
    case DW_EH_PE_udata2:
        return sign_extend(cursor_unsigned(cursor, 2), is_signed ? 16 : 64);
    case DW_EH_PE_udata4:
        return sign_extend(cursor_unsigned(cursor, 4), is_signed ? 32 : 64);
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
        return cursor_unsigned(cursor, 8);
    default:
        cursor_fail(cursor);
        return 0;
    }
}

static uintptr_t read_pointer(const struct frame_table *table, struct cursor *cursor,
                              uint8_t encoding)
{
    uintptr_t here = table->address + (uintptr_t)(cursor->at - table->bytes);
    uint64_t number = read_encoded_number(cursor, encoding);
    switch (encoding & ~ENCODING_FORMAT) {
    case DW_EH_PE_absptr:
        /* Linkers leave a null address in the entries of code that they have dropped. */
        return number ? number + table->bias : 0;
    case DW_EH_PE_pcrel:
        return number + here;
    case DW_EH_PE_textrel:
        return number + table->text_address;
    default:
        cursor_fail(cursor);
        return 0;
    }
}

static bool read_entry(const struct frame_table *table, uint64_t offset, struct entry *entry)
{
    struct cursor cursor = table_from(table, offset);
    size_t id_size;
    *entry = (struct entry){.body = cursor_take_dwarf_unit(&cursor, &id_size), .is_cie = true};
    if (cursor.failed || !cursor_left(&entry->body))
        return !cursor.failed;

    entry->next = (size_t)(cursor.at - table->bytes);
    size_t id_offset = (size_t)(entry->body.at - table->bytes);
    uint64_t id = cursor_unsigned(&entry->body, id_size);
    entry->is_cie = table->is_debug_frame ? sign_extend(id, 8 * id_size) == UINT64_MAX : id == 0;
    entry->cie_offset = table->is_debug_frame ? id : id_offset - sign_extend(id, 8 * id_size);
    return !entry->body.failed;
}

static bool read_augmentation(struct cursor letters, struct cursor *body, struct cie *cie,
                              struct fde *fde)
{
    if (!cursor_left(&letters))
        return true;
    if (cursor_byte(&letters) != 'z')
        return false;
    cie->has_augmentation_data = true;
    struct cursor data = cursor_take(body, cursor_leb(body, false));
    while (cursor_left(&letters)) {
        uint8_t letter = cursor_byte(&letters);
        if (letter == 'R')
            cie->pointer_encoding = cursor_byte(&data);
        else if (letter == 'P')
            read_encoded_number(&data, cursor_byte(&data));
        else if (letter == 'L')
            cursor_byte(&data);
        else if (letter == 'S')
            fde->is_signal_frame = true;
        else
            break;
    }
    return !data.failed;
}

static bool read_cie(const struct frame_table *table, uint64_t offset, struct cie *cie,
                     struct fde *fde)
{
    struct entry entry;
    if (!read_entry(table, offset, &entry) || !entry.is_cie)
        return false;
    struct cursor *body = &entry.body;
    uint8_t version = cursor_byte(body);
    struct cursor augmentation = cursor_until(body, '\0');
    if (version != 1 && version != 3 && version != 4)
        return false;
    if (version == 4) {
        uint8_t address_size = cursor_byte(body), segment_size = cursor_byte(body);
        if (address_size != sizeof(uintptr_t) || segment_size != 0)
            return false;
    }
    fde->code_alignment = cursor_leb(body, false);
    fde->data_alignment = (int64_t)cursor_leb(body, true);
    fde->return_column = version == 1 ? cursor_byte(body) : cursor_leb(body, false);
    *cie = (struct cie){.pointer_encoding = DW_EH_PE_absptr};
    if (!read_augmentation(augmentation, body, cie, fde))
        return false;
    fde->initial_instructions = *body;
    return !body->failed;
}

static bool read_fde(const struct frame_table *table, struct entry entry, struct fde *fde)
{
    struct cie cie;
    *fde = (struct fde){0};
    if (entry.is_cie || !read_cie(table, entry.cie_offset, &cie, fde))
        return false;
    struct cursor *body = &entry.body;
    fde->start = read_pointer(table, body, cie.pointer_encoding);
    fde->end = fde->start + read_encoded_number(body, cie.pointer_encoding);
    if (cie.has_augmentation_data)
        cursor_take(body, cursor_leb(body, false));
    fde->instructions = *body;
    return !body->failed;
}

static enum lookup fde_at(const struct frame_table *table, uint64_t offset, uintptr_t address,
                          struct fde *fde)
{
    struct entry entry;
    if (!read_entry(table, offset, &entry) || !read_fde(table, entry, fde))
        return LOOKUP_DAMAGED;
    return fde->start <= address && address < fde->end ? LOOKUP_FOUND : LOOKUP_ABSENT;
}

static int compare_starts(const void *left, const void *right)
{
    const struct indexed_fde *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

void frame_table_index(struct frame_table *table, size_t offset)
{
    for (struct entry entry; offset < table->size; offset = entry.next) {
        struct fde fde;
        if (!read_entry(table, offset, &entry)) {
            table->is_damaged = true;
            break;
        }
        if (!entry.next) {
            /* In .debug_frame, zeros may pad one object's entries from the next one's. */
            if (!table->is_debug_frame)
                break;
            entry.next = offset + sizeof(uint32_t);
        } else if (!entry.is_cie && !read_fde(table, entry, &fde)) {
            table->is_damaged = true;
        } else if (!entry.is_cie && fde.start && fde.start < fde.end) {
            struct indexed_fde indexed = {fde.start, fde.end, offset};
            table->is_damaged |= !ARRAY_APPEND(table->index, table->count, indexed);
        }
    }
    if (table->count)
        qsort(table->index, table->count, sizeof *table->index, compare_starts);
}

void frame_table_free_index(struct frame_table *table)
{
    free(table->index);
    table->index = NULL;
    table->count = 0;
}

static int compare_with_fde(const void *key, const void *element)
{
    uintptr_t address = *(const uintptr_t *)key;
    const struct indexed_fde *fde = element;
    return address < fde->start ? -1 : address >= fde->end;
}

enum lookup frame_table_find(const struct frame_table *table, uintptr_t address, struct fde *fde)
{
    const struct indexed_fde *found = table->count ? bsearch(&address, table->index, table->count,
                                                             sizeof *found, compare_with_fde)
                                                   : NULL;
    if (found)
        return fde_at(table, found->offset, address, fde);
    return table->is_damaged ? LOOKUP_DAMAGED : LOOKUP_ABSENT;
}

/* A row of the header's search table. Both count from the header. */
struct search_row {
    int32_t start, fde;
};

bool frame_header_read(struct frame_header *header, const struct frame_table *table, size_t offset)
{
    struct cursor cursor = table_from(table, offset);
    uint8_t version = cursor_byte(&cursor), frames_encoding = cursor_byte(&cursor);
    uint8_t count_encoding = cursor_byte(&cursor), row_encoding = cursor_byte(&cursor);
    *header = (struct frame_header){.offset = offset};
    header->frames_offset = read_pointer(table, &cursor, frames_encoding) - table->address;
    if (cursor.failed || version != 1 || header->frames_offset >= table->size)
        return false;
    if (count_encoding == DW_EH_PE_omit || row_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return true;
    header->count = read_encoded_number(&cursor, count_encoding);
    header->search_table = cursor.at;
    return !cursor.failed && header->count <= cursor_left(&cursor) / sizeof(struct search_row);
}

static struct search_row row_at(const struct frame_header *header, size_t index)
{
    struct search_row row;
    memcpy(&row, header->search_table + index * sizeof row, sizeof row);
    return row;
}

enum lookup frame_header_find(const struct frame_header *header, const struct frame_table *table,
                              uintptr_t address, struct fde *fde)
{
    intptr_t wanted = (intptr_t)(address - table->address - header->offset);
    size_t low = 0;
    for (size_t high = header->count; low < high;) {
        /* Most rows are cold, so both candidates for the next step are fetched during this one. */
        size_t middle = low + (high - low) / 2, quarter = (high - low) / 4;
        __builtin_prefetch(header->search_table + (middle - quarter) * sizeof(struct search_row));
        __builtin_prefetch(header->search_table + (middle + quarter) * sizeof(struct search_row));
        if (row_at(header, middle).start <= wanted)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return LOOKUP_ABSENT;
    return fde_at(table, header->offset + (uint64_t)(int64_t)row_at(header, low - 1).fde, address,
                  fde);
}
