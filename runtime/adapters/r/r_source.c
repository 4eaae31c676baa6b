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

static bool is(enum access access, r_object object, enum r_type type)
{
    return (runtime_int_field(access, object, 0) & (R_TYPE_MASK | R_ALTERNATIVE)) == type;
}

static size_t length_of(enum access access, r_object vector, enum r_type type)
{
    return is(access, vector, type) ? runtime_field(access, vector, R_LENGTH) : 0;
}

static r_object item_of(enum access access, r_object vector, enum r_type type, size_t index)
{
    if (index >= length_of(access, vector, type))
        return 0;
    return runtime_field(access, vector, R_DATA + index * sizeof(r_object));
}

static uint32_t integer_of(enum access access, r_object vector, size_t index)
{
    if (index >= length_of(access, vector, R_INTEGERS))
        return 0;
    return runtime_int_field(access, vector, R_DATA + index * sizeof(int));
}

static struct runtime_text text_of(enum access access, r_object characters)
{
    size_t length = length_of(access, characters, R_CHARACTERS);
    return (struct runtime_text){length ? characters + R_DATA : 0, length};
}

static r_object tagged(enum access access, r_object pairs, r_object tag)
{
    for (size_t i = 0; i < MAX_ITEMS && is(access, pairs, R_PAIR); i++) {
        if (runtime_field(access, pairs, R_TAG) == tag)
            return runtime_field(access, pairs, R_HEAD);
        pairs = runtime_field(access, pairs, R_TAIL);
    }
    return 0;
}

static r_object attribute_of(enum access access, r_object object, r_object name)
{
    return tagged(access, runtime_field(access, object, R_ATTRIBUTES), name);
}

/* Takes the head off a call or its arguments. */
static r_object take(enum access access, r_object *pairs)
{
    if (!is(access, *pairs, R_CALL) && !is(access, *pairs, R_PAIR))
        return 0;
    r_object head = runtime_field(access, *pairs, R_HEAD);
    *pairs = runtime_field(access, *pairs, R_TAIL);
    return head;
}

struct r_callee r_call_callee(enum access access, r_object call)
{
    r_object function = take(access, &call);
    if (is(access, function, R_SYMBOL))
        return (struct r_callee){.left = function};
    r_object infix = take(access, &function);
    r_object left = take(access, &function);
    r_object right = take(access, &function);
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++)
        if (infix == operators[i] && is(access, left, R_SYMBOL) && is(access, right, R_SYMBOL))
            return (struct r_callee){left, infix, right};
    return (struct r_callee){0};
}

void r_callee_name(enum access access, struct r_callee callee, char *name, size_t size)
{
    if (!callee.left) {
        adapter_copy_text(name, size, "<Anonymous>", SIZE_MAX); /* as Rprof has it */
        return;
    }
    const r_object symbols[] = {callee.left, callee.infix, callee.right};
    size_t used = 0;
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++) {
        r_object characters = runtime_field(access, symbols[i], R_HEAD);
        runtime_copy_text(access, name + used, size - used, text_of(access, characters));
        used += strlen(name + used);
    }
}

/* The last constant of bytecode that has srcrefs maps each position to another constant. */
r_object r_bytecode_srcref(enum access access, r_object bytecode, size_t position)
{
    static const char wanted[] = "srcrefsIndex";
    if (!is(access, bytecode, R_BYTECODE))
        return 0;
    r_object constants = runtime_field(access, bytecode, R_TAIL);
    r_object table = item_of(access, constants, R_LIST, length_of(access, constants, R_LIST) - 1);
    r_object class = item_of(access, attribute_of(access, table, class_symbol), R_STRINGS, 0);
    char name[sizeof wanted + 1];
    runtime_copy_text(access, name, sizeof name, text_of(access, class));
    if (strcmp(name, wanted) != 0)
        return 0;
    return item_of(access, constants, R_LIST, integer_of(access, table, position));
}

uint32_t r_srcref_line(enum access access, r_object srcref)
{
    return integer_of(access, srcref, 0);
}

r_object r_srcref_file(enum access access, r_object srcref)
{
    return is(access, srcref, R_INTEGERS) ? attribute_of(access, srcref, srcfile_symbol) : 0;
}

struct runtime_text r_file_path(enum access access, r_object file)
{
    if (!is(access, file, R_ENVIRONMENT))
        return (struct runtime_text){0};
    r_object path = tagged(access, runtime_field(access, file, R_HEAD), filename_symbol);
    r_object table = runtime_field(access, file, R_TAG);
    size_t chains = length_of(access, table, R_LIST);
    for (size_t i = 0; !path && i < chains && i < MAX_ITEMS; i++)
        path = tagged(access, item_of(access, table, R_LIST, i), filename_symbol);
    return text_of(access, item_of(access, path, R_STRINGS, 0));
}
