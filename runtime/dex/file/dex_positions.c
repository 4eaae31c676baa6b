/* Source lines of bytecode. R8 lets many methods share one item that has a position for every code
 * unit of the longest, so nothing here reads further than the pc that it needs. */
#include "dex_positions.h"

#include "dex_opcodes.h"

enum debug_opcode {
    DEBUG_END,
    DEBUG_ADVANCE_PC,
    DEBUG_ADVANCE_LINE,
    DEBUG_START_LOCAL,
    DEBUG_START_LOCAL_EXTENDED,
    DEBUG_END_LOCAL,
    DEBUG_RESTART_LOCAL,
    DEBUG_PROLOGUE_END,
    DEBUG_EPILOGUE_BEGIN,
    DEBUG_SET_FILE,
    DEBUG_FIRST_SPECIAL,
};

enum {
    LINE_BASE = -4,
    LINE_RANGE = 15,
    /* A method may use this much of an item for each code unit and register, and some to start
     * with. Without a limit, each user of a damaged item could read the whole file. */
    DEBUG_BYTES_PER_UNIT = 256,
    DEBUG_BYTES_FREE = 16384,
};

static void skip_numbers(struct cursor *bytes, uint32_t count)
{
    for (uint32_t i = 0; i < count && !bytes->failed; i++)
        cursor_uleb32(bytes);
}

struct position_reader position_reader_start(struct cursor bytes)
{
    uint32_t line = cursor_uleb32(&bytes);
    skip_numbers(&bytes, cursor_uleb32(&bytes)); /* the names of the parameters */
    return (struct position_reader){.bytes = bytes, .line = line};
}

bool position_reader_next(struct position_reader *reader)
{
    static const uint8_t ignored_operands[DEBUG_FIRST_SPECIAL] = {
        [DEBUG_START_LOCAL] = 3,
        [DEBUG_START_LOCAL_EXTENDED] = 4,
        [DEBUG_END_LOCAL] = 1,
        [DEBUG_RESTART_LOCAL] = 1,
    };
    for (;;) {
        uint8_t opcode = cursor_byte(&reader->bytes);
        if (opcode == DEBUG_END || reader->bytes.failed)
            return false;
        if (opcode >= DEBUG_FIRST_SPECIAL) {
            int step = opcode - DEBUG_FIRST_SPECIAL;
            reader->pc += (uint32_t)(step / LINE_RANGE);
            reader->line += (uint32_t)(step % LINE_RANGE + LINE_BASE);
            return true;
        }
        if (opcode == DEBUG_ADVANCE_PC) {
            reader->pc += cursor_uleb32(&reader->bytes);
        } else if (opcode == DEBUG_ADVANCE_LINE) {
            reader->line += (uint32_t)cursor_sleb32(&reader->bytes);
        } else if (opcode == DEBUG_SET_FILE) {
            reader->changed_file = true;
            reader->file = cursor_uleb32(&reader->bytes) - 1;
        } else {
            skip_numbers(&reader->bytes, ignored_operands[opcode]);
        }
    }
}

static struct position_reader start_method(const struct shake_dex *dex,
                                           const struct shake_dex_method *method)
{
    struct cursor bytes = dex_cursor(dex, dex_method_of(method)->debug_offset);
    size_t units = (size_t)method->code_units + method->registers;
    size_t limit = DEBUG_BYTES_FREE + DEBUG_BYTES_PER_UNIT * units;
    if (limit < cursor_left(&bytes))
        bytes = cursor_take(&bytes, limit);
    return position_reader_start(bytes);
}

uint32_t shake_dex_line(const struct shake_dex *dex, const struct shake_dex_method *method,
                        uint32_t pc, const char **file)
{
    struct position_reader found = {0};
    if (dex_method_of(method)->debug_offset && pc < method->code_units) {
        struct position_reader reader = start_method(dex, method);
        while (position_reader_next(&reader) && reader.pc <= pc)
            found = reader;
        if (reader.bytes.failed)
            found.line = 0;
    }
    if (file)
        *file = found.changed_file ? shake_dex_string(dex, found.file)
                                   : dex_class_source_file(dex, method->class_index);
    return found.line;
}

static bool find_last_instruction(const struct shake_dex *dex,
                                  const struct shake_dex_method *method, uint32_t *last,
                                  struct shake_format_error *error)
{
    for (uint32_t pc = 0, units; pc < method->code_units; pc += units) {
        *last = pc;
        units = dex_instruction_units(dex, method, pc, error);
        if (!units)
            return false;
    }
    return true;
}

bool shake_dex_positions(const struct shake_dex *dex, const struct shake_dex_method *method,
                         void (*visit)(void *context, uint32_t pc, uint32_t line), void *context,
                         struct shake_format_error *error)
{
    const struct dex_method *own = dex_method_of(method);
    uint32_t last = 0;
    if (!own->debug_offset || !method->code_units)
        return true;
    if (own->debug_offset >= dex->size)
        return dex_refuse(dex, error, own->code_offset,
                          "a method's debug information lies past the end of the file");
    if (!find_last_instruction(dex, method, &last, error))
        return false;

    struct position_reader reader = start_method(dex, method);
    for (bool more = position_reader_next(&reader); more && reader.pc <= last;) {
        uint32_t pc = (uint32_t)reader.pc, line = reader.line;
        more = position_reader_next(&reader);
        if (!more || reader.pc != pc)
            visit(context, pc, line);
    }
    return !reader.bytes.failed ||
           dex_refuse(dex, error, own->debug_offset, "a method's debug information is damaged");
}
