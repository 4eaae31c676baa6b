/* Calls, srcrefs and srcfiles, as `?srcfile` and the compiler package describe them. */
#include "r_source.h"

/* Bounds the walk of a list that another thread is changing. A srcfile has about ten variables. */
enum {
    MAX_ITEMS = 64
};

static r_object srcfile_symbol, filename_symbol, class_symbol;
static r_object operators[3];

void r_source_prepare(void)
{
    srcfile_symbol = r.Rf_install("srcfile");
    filename_symbol = r.Rf_install("filename");
    class_symbol = r.Rf_install("class");
    operators[0] = r.Rf_install("::");
    operators[1] = r.Rf_install(":::");
    operators[2] = r.Rf_install("$");
}

static bool is(enum peek_mode mode, r_object object, enum r_type type)
{
    return (peek_int(mode, object, 0) & (R_TYPE_MASK | R_ALTERNATIVE)) == type;
}

static size_t length_of(enum peek_mode mode, r_object vector, enum r_type type)
{
    return is(mode, vector, type) ? peek_word(mode, vector, R_LENGTH) : 0;
}

static r_object item_of(enum peek_mode mode, r_object vector, enum r_type type, size_t index)
{
    if (index >= length_of(mode, vector, type))
        return 0;
    return peek_word(mode, vector, R_DATA + index * sizeof(r_object));
}

static uint32_t integer_of(enum peek_mode mode, r_object vector, size_t index)
{
    if (index >= length_of(mode, vector, R_INTEGERS))
        return 0;
    return peek_int(mode, vector, R_DATA + index * sizeof(int));
}

static struct peek_text text_of(enum peek_mode mode, r_object characters)
{
    size_t length = length_of(mode, characters, R_CHARACTERS);
    return (struct peek_text){length ? characters + R_DATA : 0, length};
}

static r_object tagged(enum peek_mode mode, r_object pairs, r_object tag)
{
    for (size_t i = 0; i < MAX_ITEMS && is(mode, pairs, R_PAIR); i++) {
        if (peek_word(mode, pairs, R_TAG) == tag)
            return peek_word(mode, pairs, R_HEAD);
        pairs = peek_word(mode, pairs, R_TAIL);
    }
    return 0;
}

static r_object attribute_of(enum peek_mode mode, r_object object, r_object name)
{
    return tagged(mode, peek_word(mode, object, R_ATTRIBUTES), name);
}

/* Takes the head off a call or its arguments. */
static r_object take(enum peek_mode mode, r_object *pairs)
{
    if (!is(mode, *pairs, R_CALL) && !is(mode, *pairs, R_PAIR))
        return 0;
    r_object head = peek_word(mode, *pairs, R_HEAD);
    *pairs = peek_word(mode, *pairs, R_TAIL);
    return head;
}

struct r_callee r_call_callee(enum peek_mode mode, r_object call)
{
    r_object function = take(mode, &call);
    if (is(mode, function, R_SYMBOL))
        return (struct r_callee){.left = function};
    r_object infix = take(mode, &function);
    r_object left = take(mode, &function);
    r_object right = take(mode, &function);
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++)
        if (infix == operators[i] && is(mode, left, R_SYMBOL) && is(mode, right, R_SYMBOL))
            return (struct r_callee){left, infix, right};
    return (struct r_callee){0};
}

void r_callee_name(enum peek_mode mode, struct r_callee callee, char *name, size_t size)
{
    if (!callee.left) {
        adapter_copy_text(name, size, "<Anonymous>", SIZE_MAX); /* as Rprof has it */
        return;
    }
    const r_object symbols[] = {callee.left, callee.infix, callee.right};
    size_t used = 0;
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++) {
        r_object characters = peek_word(mode, symbols[i], R_HEAD);
        peek_copy_text(mode, name + used, size - used, text_of(mode, characters));
        used += strlen(name + used);
    }
}

/* The last constant of bytecode that has srcrefs maps each position to another constant. */
r_object r_bytecode_srcref(enum peek_mode mode, r_object bytecode, size_t position)
{
    static const char wanted[] = "srcrefsIndex";
    if (!is(mode, bytecode, R_BYTECODE))
        return 0;
    r_object constants = peek_word(mode, bytecode, R_TAIL);
    r_object table = item_of(mode, constants, R_LIST, length_of(mode, constants, R_LIST) - 1);
    r_object class = item_of(mode, attribute_of(mode, table, class_symbol), R_STRINGS, 0);
    char name[sizeof wanted + 1];
    peek_copy_text(mode, name, sizeof name, text_of(mode, class));
    if (strcmp(name, wanted) != 0)
        return 0;
    return item_of(mode, constants, R_LIST, integer_of(mode, table, position));
}

uint32_t r_srcref_line(enum peek_mode mode, r_object srcref)
{
    return integer_of(mode, srcref, 0);
}

r_object r_srcref_file(enum peek_mode mode, r_object srcref)
{
    return is(mode, srcref, R_INTEGERS) ? attribute_of(mode, srcref, srcfile_symbol) : 0;
}

struct peek_text r_file_path(enum peek_mode mode, r_object file)
{
    if (!is(mode, file, R_ENVIRONMENT))
        return (struct peek_text){0};
    r_object path = tagged(mode, peek_word(mode, file, R_HEAD), filename_symbol);
    r_object table = peek_word(mode, file, R_TAG);
    size_t chains = length_of(mode, table, R_LIST);
    for (size_t i = 0; !path && i < chains && i < MAX_ITEMS; i++)
        path = tagged(mode, item_of(mode, table, R_LIST, i), filename_symbol);
    return text_of(mode, item_of(mode, path, R_STRINGS, 0));
}
