/* Encodes the methods' source maps as one DWARF 4 line table. */
#include "line_program.h"

#include <dwarf.h>

/* A special opcode takes one byte for a row that is up to 16 bytes on and -5 to 8 lines away. These
 * are the values of gas and of ART. */
enum {
    LINE_VERSION = 4,
    LINE_BASE = -5,
    LINE_RANGE = 14,
    OPCODE_BASE = 13,
};

/* The state machine's registers. */
struct sequence {
    bool is_open;
    uint32_t offset;
    uint32_t line;
    size_t file;
};

static void write_header(struct byte_sink *out, const struct methods *methods)
{
    static const uint8_t operand_counts[OPCODE_BASE - 1] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
    sink_integer(out, LINE_VERSION, 2);
    size_t length = sink_open_length(out);
    sink_byte(out, 1); /* bytes in the shortest instruction */
    sink_byte(out, 1); /* operations in an instruction */
    sink_byte(out, 1); /* rows are statements, so a debugger can break at them */
    sink_byte(out, (uint8_t)LINE_BASE);
    sink_byte(out, LINE_RANGE);
    sink_byte(out, OPCODE_BASE);
    sink_bytes(out, operand_counts, sizeof operand_counts);
    sink_byte(out, 0); /* no directories: each file keeps the path that it was given */
    for (size_t i = 0; i < methods->file_count; i++) {
        sink_string(out, methods->files[i]);
        sink_integer(out, 0, 3); /* its directory, time and size */
    }
    sink_byte(out, 0);
    sink_close_length(out, length);
}

static void write_extended(struct byte_sink *out, unsigned opcode, size_t operand_size)
{
    sink_byte(out, 0);
    sink_uleb(out, 1 + operand_size);
    sink_byte(out, opcode);
}

static struct sequence sequence_begin(struct byte_sink *out, uint64_t address, uint32_t offset)
{
    write_extended(out, DW_LNE_set_address, sizeof address);
    sink_integer(out, address + offset, sizeof address);
    return (struct sequence){.is_open = true, .offset = offset, .line = 1, .file = 1};
}

static void sequence_end(struct byte_sink *out, struct sequence *sequence, uint32_t offset)
{
    if (!sequence->is_open)
        return;
    sink_byte(out, DW_LNS_advance_pc);
    sink_uleb(out, offset - sequence->offset);
    write_extended(out, DW_LNE_end_sequence, 0);
    sequence->is_open = false;
}

static void sequence_add(struct byte_sink *out, struct sequence *sequence,
                         const struct source_row *row, size_t file)
{
    if (file != sequence->file) {
        sink_byte(out, DW_LNS_set_file);
        sink_uleb(out, file);
    }
    int64_t lines = (int64_t)row->line - sequence->line;
    if (lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE) {
        sink_byte(out, DW_LNS_advance_line);
        sink_sleb(out, lines);
        lines = 0;
    }
    unsigned opcode = (unsigned)(OPCODE_BASE + lines - LINE_BASE);
    uint32_t bytes = row->offset - sequence->offset;
    if (bytes > (UINT8_MAX - opcode) / LINE_RANGE) {
        sink_byte(out, DW_LNS_advance_pc);
        sink_uleb(out, bytes);
        bytes = 0;
    }
    sink_byte(out, opcode + bytes * LINE_RANGE);
    *sequence = (struct sequence){true, row->offset, row->line, file};
}

/* Code without a line lies between two sequences, since gdb skips a row with line 0. */
static void write_method(struct byte_sink *out, const struct methods *methods,
                         const struct method *method)
{
    struct sequence sequence = {0};
    for (size_t i = 0; i < method->row_count; i++) {
        const struct source_row *row = &method->rows[i];
        if (row->line == 0) {
            sequence_end(out, &sequence, row->offset);
            continue;
        }
        bool same_file = sequence.is_open && row->file == row[-1].file;
        size_t file = same_file ? sequence.file : methods_file_index(methods, row->file) + 1;
        if (!sequence.is_open)
            sequence = sequence_begin(out, method->address, row->offset);
        sequence_add(out, &sequence, row, file);
    }
    sequence_end(out, &sequence, method->size);
}

struct byte_sink line_program_encode(const struct methods *methods)
{
    struct byte_sink out = {0};
    size_t length = sink_open_length(&out);
    write_header(&out, methods);
    for (size_t i = 0; i < methods->count; i++)
        write_method(&out, methods, &methods->items[i]);
    sink_close_length(&out, length);
    return out;
}
