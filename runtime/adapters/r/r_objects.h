/* Reads R's objects without calling R. Each function accepts any object or 0, and gives 0 or no
 * text for one of another type, or for an index that is out of range. */
#pragma once

#include "r_api.h"
#include "runtime/adapters/runtime_memory.h"

/* Bounds the walk of a list that another thread is changing. A srcfile has about ten variables. */
enum {
    R_MAX_SEARCHED = 64
};

SPECIALISED bool r_is(enum access access, r_object object, enum r_type type)
{
    return (runtime_int_field(access, object, 0) & (R_TYPE_MASK | R_ALTERNATIVE)) == type;
}

SPECIALISED size_t r_length(enum access access, r_object vector, enum r_type type)
{
    return r_is(access, vector, type) ? runtime_field(access, vector, R_LENGTH) : 0;
}

SPECIALISED r_object r_item(enum access access, r_object vector, enum r_type type, size_t index)
{
    if (index >= r_length(access, vector, type))
        return 0;
    return runtime_field(access, vector, R_DATA + index * sizeof(r_object));
}

SPECIALISED uint32_t r_integer(enum access access, r_object vector, size_t index)
{
    if (index >= r_length(access, vector, R_INTEGERS))
        return 0;
    return runtime_int_field(access, vector, R_DATA + index * sizeof(int));
}

SPECIALISED struct runtime_text r_text(enum access access, r_object characters)
{
    size_t length = r_length(access, characters, R_CHARACTERS);
    return (struct runtime_text){length ? characters + R_DATA : 0, length};
}

/* `symbol` must be one, or 0. */
SPECIALISED r_object r_symbol_name(enum access access, r_object symbol)
{
    return runtime_field(access, symbol, R_HEAD);
}

/* Takes the head off a call or its arguments. */
SPECIALISED r_object r_take_head(enum access access, r_object *pairs)
{
    if (!r_is(access, *pairs, R_CALL) && !r_is(access, *pairs, R_PAIR))
        return 0;
    r_object head = runtime_field(access, *pairs, R_HEAD);
    *pairs = runtime_field(access, *pairs, R_TAIL);
    return head;
}

SPECIALISED r_object r_tagged(enum access access, r_object pairs, r_object tag)
{
    for (size_t i = 0; i < R_MAX_SEARCHED && r_is(access, pairs, R_PAIR); i++) {
        if (runtime_field(access, pairs, R_TAG) == tag)
            return runtime_field(access, pairs, R_HEAD);
        pairs = runtime_field(access, pairs, R_TAIL);
    }
    return 0;
}

SPECIALISED r_object r_attribute(enum access access, r_object object, r_object name)
{
    return r_tagged(access, runtime_field(access, object, R_ATTRIBUTES), name);
}

/* An environment keeps its variables in one list, or in a table of them. */
SPECIALISED r_object r_variable(enum access access, r_object environment, r_object name)
{
    if (!r_is(access, environment, R_ENVIRONMENT))
        return 0;
    r_object value = r_tagged(access, runtime_field(access, environment, R_HEAD), name);
    r_object table = runtime_field(access, environment, R_TAG);
    size_t chains = r_length(access, table, R_LIST);
    for (size_t i = 0; !value && i < chains && i < R_MAX_SEARCHED; i++)
        value = r_tagged(access, r_item(access, table, R_LIST, i), name);
    return value;
}
