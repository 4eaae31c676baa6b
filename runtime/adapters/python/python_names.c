/* Reads a frame's function, file and line out of its code object. Python's own functions for that
 * need the GIL, allocate, or trust an object that another thread may be freeing. */
#include "python_frames.h"
#include "python_runtime.h"
#include "runtime/adapters/runtime_memory.h"

/* Reads an array a piece at a time, with little stack and few system calls. */
struct piece_reader {
    enum access access;
    uintptr_t next, end;
    uint8_t piece[128];
    size_t used, filled;
};

/* Returns -1 at the end, and where memory cannot be read. */
static int read_byte(struct piece_reader *reader)
{
    if (reader->used == reader->filled) {
        size_t left = reader->end - reader->next;
        size_t size = left < sizeof reader->piece ? left : sizeof reader->piece;
        if (size == 0 || !runtime_read(reader->access, reader->piece, reader->next, size))
            return -1;
        reader->next += size;
        reader->used = 0;
        reader->filled = size;
    }
    return reader->piece[reader->used++];
}

/* Returns the number of bytes. A file name's undecodable byte is kept as a surrogate (PEP 383). */
static size_t encode_utf8(uint32_t character, char bytes[static 4])
{
    if (character < 0x80 || (character >= 0xdc80 && character <= 0xdcff)) {
        bytes[0] = (char)character;
        return 1;
    }
    size_t size = character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--, character >>= 6)
        bytes[i] = (char)(0x80 | (character & 0x3f));
    bytes[0] = (char)(0xff00U >> size | character);
    return size;
}

/* Returns -1 at the end. */
static int64_t read_character(struct piece_reader *reader, unsigned width)
{
    int64_t character = 0;
    for (unsigned i = 0; i < width; i++) {
        int64_t byte = read_byte(reader);
        if (byte < 0)
            return -1;
        character |= byte << 8 * i;
    }
    return character;
}

/* Copies a str as UTF-8. Of one that is too long it keeps the end, where a file's name is. */
static void copy_string(enum access access, char *to, size_t size, uintptr_t string)
{
    uintptr_t state = runtime_word(access, string + PYTHON_STRING_STATE);
    unsigned width = state >> 2 & 7;
    bool compact = state >> 5 & 1, ascii = state >> 6 & 1;
    if (!compact || (width != 1 && width != 2 && width != 4))
        return;
    size_t length = runtime_word(access, string + PYTHON_OBJECT_SIZE);
    uintptr_t data = string + (ascii ? python.layout.ascii_data : python.layout.string_data);
    size_t skipped = length < size ? 0 : length - (size - 1);
    struct piece_reader reader = {
        .access = access, .next = data + skipped * width, .end = data + length * width};
    size_t used = 0;
    for (int64_t character; (character = read_character(&reader, width)) > 0;) {
        char bytes[4];
        size_t count = encode_utf8((uint32_t)character, bytes);
        if (used + count >= size) {
            used -= count;
            memmove(to, to + count, used);
        }
        memcpy(to + used, bytes, count);
        used += count;
    }
    to[used] = 0;
}

/* The table of 3.10 is described in its Objects/lnotab_notes.txt. An entry is two bytes: how many
 * bytes of instructions it covers, and a signed change of line. */
static int64_t line_in_pairs(struct piece_reader *reader, int64_t line, intptr_t offset)
{
    const int no_line = -128;
    if (offset < 0) /* the function is about to start */
        return line;
    for (int bytes; (bytes = read_byte(reader)) >= 0;) {
        int change = read_byte(reader);
        if (change < 0)
            break;
        if (change > INT8_MAX)
            change -= UINT8_MAX + 1;
        if (change != no_line)
            line += change;
        offset -= bytes;
        if (offset < 0)
            return change == no_line ? 0 : line;
    }
    return 0;
}

/* The later table is described in CPython's InternalDocs/code_objects.md. An entry's first byte
 * has its top bit set, then four bits of kind and three of length. */
enum {
    ENTRY_START = 0x80,
    KIND_SAME_LINE = 10, /* 10, 11 and 12 move on by 0, 1 and 2 lines; lower kinds by none */
    KIND_NO_COLUMNS = 13,
    KIND_LONG = 14,
    KIND_NO_LOCATION = 15,
};

static int64_t read_signed_varint(struct piece_reader *reader)
{
    const int digit_bits = 6, more = 1 << digit_bits;
    int64_t value = 0;
    for (int shift = 0, byte = more; byte & more && shift < 32; shift += digit_bits) {
        byte = read_byte(reader);
        value |= (int64_t)(byte & (more - 1)) << shift;
    }
    return value & 1 ? -(value >> 1) : value >> 1;
}

static int64_t line_in_locations(struct piece_reader *reader, int64_t line, intptr_t offset)
{
    for (int byte; (byte = read_byte(reader)) >= 0;) {
        if (!(byte & ENTRY_START))
            continue;
        int kind = byte >> 3 & 15;
        if (kind == KIND_NO_COLUMNS || kind == KIND_LONG)
            line += read_signed_varint(reader);
        else if (kind >= KIND_SAME_LINE && kind < KIND_NO_COLUMNS)
            line += kind - KIND_SAME_LINE;
        offset -= ((byte & 7) + 1) * PYTHON_INSTRUCTION_BYTES;
        if (offset < 0)
            return kind == KIND_NO_LOCATION ? 0 : line;
    }
    return 0;
}

static uint32_t line_at(enum access access, uintptr_t code, intptr_t offset)
{
    int first_line;
    if (!runtime_read(access, &first_line, code + python.layout.code_first_line, sizeof first_line))
        return 0;
    uintptr_t table = runtime_word(access, code + python.layout.code_line_table);
    struct piece_reader reader = {.access = access, .next = table + PYTHON_BYTES_DATA};
    reader.end = reader.next + (uint32_t)runtime_word(access, table + PYTHON_OBJECT_SIZE);
    int64_t line = python.layout.minor == 10 ? line_in_pairs(&reader, first_line, offset)
                                             : line_in_locations(&reader, first_line, offset);
    return line < 0 ? 0 : (uint32_t)line;
}

static void name_frame(enum access access, const struct managed_frame *frame,
                       struct managed_name *name)
{
    uintptr_t code = (uintptr_t)frame->code;
    copy_string(access, name->function, sizeof name->function,
                runtime_word(access, code + python.layout.code_name));
    copy_string(access, name->file, sizeof name->file,
                runtime_word(access, code + python.layout.code_file));
    name->line = line_at(access, code, frame->position);
}

/* The thread's own frame keeps the code alive. */
void python_name_frame(const struct managed_frame *frame, struct managed_name *name)
{
    name_frame(ACCESS_DIRECT, frame, name);
}

void python_name_dumped_frame(const struct managed_frame *frame, struct managed_name *name)
{
    name_frame(ACCESS_CHECKED, frame, name);
}

void python_copy_string(char *to, size_t size, uintptr_t string)
{
    uintptr_t type = runtime_field(ACCESS_CHECKED, string, PYTHON_OBJECT_TYPE);
    if (runtime_field(ACCESS_CHECKED, type, offsetof(struct python_type, flags)) & PYTHON_IS_STRING)
        copy_string(ACCESS_CHECKED, to, size, string);
}
