/* The collector may be moving objects meanwhile, so each one's type is checked before it is read.
 */
#include "v8_objects.h"

#include "runtime/adapters/runtime_memory.h"
#include "unwind/base/cursor.h"

/* Offsets that are the same in every supported version. */
enum {
    MAP_TYPE = 12,
    ARRAY_LENGTH = 8,
    ARRAY_DATA = 16,
    SCRIPT_SOURCE = 8,
    SCRIPT_NAME = 16,
    SCRIPT_FIRST_LINE = 24,
    SCOPE_SLOTS = 8,
    SCOPE_LOCAL_COUNT = 24,
    STRING_LENGTH = 12,
    STRING_FIRST = 16,  /* the characters, or a string that has them */
    STRING_SECOND = 24, /* the rest, an offset into the first, or an external string's characters */
    /* Backwards from a SharedFunctionInfo's `length`. */
    SHARED_NAME = 24,
    SHARED_SCRIPT = 8,
};

/* The bits of a string's type. */
enum {
    STRING_SEQUENTIAL = 0,
    STRING_CONCATENATED = 1,
    STRING_EXTERNAL = 2,
    STRING_SLICED = 3,
    STRING_THIN = 5,
    STRING_REPRESENTATION = 7,
    STRING_ONE_BYTE = 8,
    STRING_UNCACHED = 16,
    FIRST_OTHER_TYPE = 128,
};

enum {
    NO_TYPE = -1,
    MAX_LISTED_LOCALS = 75, /* a scope with more has one table of their names */
    MAX_STRING_DEPTH = 16,
    PIECE = 4096, /* characters or bytes that are copied at once */
    VERSION_WITH_TRUSTED_BYTECODE = 1200,
    VERSION_WITH_BREAKABLE_POSITIONS = 1400,
};

static struct {
    int function_shared, shared_length, scope_first_local, bytecode_start;
    int shared_type, scope_type, script_type, bytecode_type;
} layout;

static bool find_constant(int *value, const char *name)
{
    const int *constant = adapter_symbol(node.module, name);
    *value = constant ? *constant : 0;
    return constant;
}

bool v8_objects_prepare(void)
{
    int word_bytes;
    return find_constant(&word_bytes, "v8dbg_TaggedSize") && word_bytes == sizeof(uintptr_t) &&
           find_constant(&layout.function_shared,
                         "v8dbg_class_JSFunction__shared__SharedFunctionInfo") &&
           find_constant(&layout.shared_length,
                         "v8dbg_class_SharedFunctionInfo__length__uint16_t") &&
           find_constant(&layout.scope_first_local, "v8dbg_scopeinfo_idx_first_vars") &&
           find_constant(&layout.bytecode_start, "v8dbg_class_BytecodeArray__data__uintptr_t") &&
           find_constant(&layout.shared_type,
                         "v8dbg_type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE") &&
           find_constant(&layout.scope_type, "v8dbg_type_ScopeInfo__SCOPE_INFO_TYPE") &&
           find_constant(&layout.script_type, "v8dbg_type_Script__SCRIPT_TYPE") &&
           find_constant(&layout.bytecode_type, "v8dbg_type_BytecodeArray__BYTECODE_ARRAY_TYPE");
}

static uintptr_t address_of(uintptr_t object, size_t offset)
{
    return object - 1 + offset;
}

static uintptr_t field(uintptr_t object, size_t offset)
{
    return v8_is_object(object) ? runtime_word(ACCESS_CHECKED, address_of(object, offset)) : 0;
}

static uint32_t small_integer(uintptr_t word)
{
    return (uint32_t)(word >> 32);
}

static int type_of(uintptr_t object)
{
    uintptr_t map = field(object, 0);
    return v8_is_object(map) ? (uint16_t)field(map, MAP_TYPE) : NO_TYPE;
}

/* 0 if it is no string. */
static size_t length_of(uintptr_t string)
{
    int type = type_of(string);
    return type == NO_TYPE || type >= FIRST_OTHER_TYPE ? 0 : (uint32_t)field(string, STRING_LENGTH);
}

static bool copy_flat(uint16_t *to, uintptr_t characters, bool is_narrow, size_t first,
                      size_t count)
{
    if (!is_narrow)
        return space_copy(to, characters + first * sizeof *to, count * sizeof *to);
    if (!space_copy(to, characters + first, count))
        return false;
    while (count--)
        to[count] = ((const uint8_t *)to)[count];
    return true;
}

static bool copy_characters(uint16_t *to, uintptr_t string, size_t first, size_t count, int depth)
{
    int type = type_of(string);
    if (!count || depth == MAX_STRING_DEPTH || type == NO_TYPE || type >= FIRST_OTHER_TYPE)
        return !count;
    bool is_narrow = type & STRING_ONE_BYTE;
    if ((type & STRING_REPRESENTATION) == STRING_SEQUENTIAL)
        return copy_flat(to, address_of(string, STRING_FIRST), is_narrow, first, count);
    uintptr_t inner = field(string, STRING_FIRST), second = field(string, STRING_SECOND);
    switch (type & STRING_REPRESENTATION) {
    case STRING_EXTERNAL:
        return !(type & STRING_UNCACHED) && copy_flat(to, second, is_narrow, first, count);
    case STRING_SLICED:
        return copy_characters(to, inner, first + small_integer(second), count, depth + 1);
    case STRING_THIN:
        return copy_characters(to, inner, first, count, depth + 1);
    case STRING_CONCATENATED: {
        size_t split = length_of(inner), before = first < split ? split - first : 0;
        before = before < count ? before : count;
        return copy_characters(to, inner, first, before, depth + 1) &&
               copy_characters(to + before, second, first + before - split, count - before,
                               depth + 1);
    }
    default:
        return false;
    }
}

/* Returns the number of bytes. */
static size_t encode_utf8(char *to, uint32_t point)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    size_t more = (size_t)(point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    for (size_t i = more; i > 0; i--, point >>= 6)
        to[i] = (char)(0x80 | (point & 0x3f));
    to[0] = (char)(leads[more] | point);
    return more + 1;
}

/* Writes the string's last characters, as far as they fit. */
static void copy_string(char *to, size_t size, uintptr_t string)
{
    uint16_t units[MANAGED_FILE_BYTES];
    size_t length = length_of(string), count = length < size ? length : size - 1;
    char *start = to + size - 1;
    if (!copy_characters(units, string, length - count, count, 0))
        count = 0;
    while (count) {
        uint32_t point = units[--count];
        if (point >> 10 == 0xdc00 >> 10 && count && units[count - 1] >> 10 == 0xd800 >> 10)
            point = 0x10000 + ((units[--count] & 0x3ffU) << 10 | (point & 0x3ff));
        char bytes[4];
        size_t used = encode_utf8(bytes, point);
        if (used > (size_t)(start - to))
            break;
        start = memcpy(start - used, bytes, used);
    }
    size_t used = (size_t)(to + size - 1 - start);
    memmove(to, start, used);
    memset(to + used, 0, size - used);
}

static int hex_digit(char character)
{
    const char *digits = "0123456789ABCDEF", *found = strchr(digits, character);
    return character && found ? (int)(found - digits) : -1;
}

/* An ES module is named by its URL. */
static void turn_url_into_path(char *file)
{
    const char *const scheme = "file://";
    if (strncmp(file, scheme, strlen(scheme)) != 0)
        return;
    char *to = file;
    const char *from = file + strlen(scheme);
    while (*from) {
        bool is_escape = *from == '%' && hex_digit(from[1]) >= 0 && hex_digit(from[2]) >= 0;
        *to++ = (char)(is_escape ? hex_digit(from[1]) * 16 + hex_digit(from[2]) : *from);
        from += is_escape ? 3 : 1;
    }
    memset(to, 0, (size_t)(from - to));
}

void v8_name_by_strings(uintptr_t function, uintptr_t script, struct managed_name *name)
{
    copy_string(name->function, sizeof name->function, function);
    if (!name->function[0])
        adapter_append_text(name->function, sizeof name->function, "<anonymous>");
    copy_string(name->file, sizeof name->file, script);
    turn_url_into_path(name->file);
}

/* A compiled function's name lies in its scope, after the locals that closures share. A slot's
 * number follows, and then the name that the parser has inferred. */
static uintptr_t function_name(uintptr_t shared)
{
    uintptr_t scope = field(shared, (size_t)layout.shared_length - SHARED_NAME);
    if (type_of(scope) != layout.scope_type)
        return scope;
    size_t locals = small_integer(field(scope, SCOPE_LOCAL_COUNT));
    size_t slot =
        (size_t)layout.scope_first_local + locals + (locals < MAX_LISTED_LOCALS ? locals : 1);
    uintptr_t own = field(scope, SCOPE_SLOTS + slot * sizeof own);
    int type = type_of(own);
    if (type == NO_TYPE || type >= FIRST_OTHER_TYPE)
        return 0;
    return length_of(own) ? own : field(scope, SCOPE_SLOTS + (slot + 2) * sizeof own);
}

static int64_t unzigzag(uint64_t number)
{
    return (int64_t)(number >> 1) ^ -(int64_t)(number & 1);
}

/* The table has a pair of differences for each position: of the bytecode's offset, with flags in
 * its low bits, and of the character's. Returns one more than the character's, or 0 if it is
 * unknown. */
static size_t position_at(uintptr_t bytecode, int64_t offset)
{
    const size_t most_entry_bytes = 16;
    uintptr_t table = field(bytecode, node.v8_version < VERSION_WITH_TRUSTED_BYTECODE ? 32 : 24);
    uintptr_t length_word = field(table, ARRAY_LENGTH);
    size_t length = small_integer(length_word) ?: (uint32_t)length_word;
    unsigned flag_bits = node.v8_version < VERSION_WITH_BREAKABLE_POSITIONS ? 1 : 2;
    int64_t at = -1, position = 0;
    for (size_t done = 0; done < length;) {
        uint8_t bytes[PIECE];
        size_t size = length - done < sizeof bytes ? length - done : sizeof bytes;
        size_t enough = done + size == length ? size : size - most_entry_bytes;
        struct cursor cursor = cursor_over(bytes, size);
        if (!space_copy(bytes, address_of(table, ARRAY_DATA + done), size))
            return 0;
        while (cursor.at < bytes + enough) {
            at += (int64_t)(cursor_leb(&cursor, false) >> flag_bits);
            if (at > offset)
                return (size_t)position >> 1;
            position += unzigzag(cursor_leb(&cursor, false));
        }
        if (cursor.failed)
            return 0;
        done += (size_t)(cursor.at - bytes);
    }
    return (size_t)position >> 1;
}

static uint32_t line_at(uintptr_t script, size_t position)
{
    uintptr_t source = field(script, SCRIPT_SOURCE);
    uint32_t line = 1 + small_integer(field(script, SCRIPT_FIRST_LINE));
    if (!position || --position > length_of(source))
        return 0;
    for (size_t done = 0; done < position; done += PIECE) {
        uint16_t units[PIECE];
        size_t count = position - done < PIECE ? position - done : PIECE;
        if (!copy_characters(units, source, done, count, 0))
            return 0;
        for (size_t i = 0; i < count; i++)
            line += units[i] == '\n';
    }
    return line;
}

bool v8_name_frame(struct v8_frame frame, struct managed_name *name)
{
    uintptr_t shared = field(frame.function, (size_t)layout.function_shared);
    uintptr_t script = field(shared, (size_t)layout.shared_length - SHARED_SCRIPT);
    if (type_of(shared) != layout.shared_type || type_of(script) != layout.script_type)
        return false;
    v8_name_by_strings(function_name(shared), field(script, SCRIPT_NAME), name);
    if (type_of(frame.bytecode) == layout.bytecode_type) {
        int64_t offset = (int64_t)frame.offset - (layout.bytecode_start - 1);
        name->line = line_at(script, position_at(frame.bytecode, offset));
    }
    return true;
}
