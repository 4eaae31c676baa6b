/* How a method's entry and each instruction change the kinds of its registers. */
#include "register_kinds.h"

#include <string.h>

enum {
    MAX_LISTED_ARGUMENTS = 5
};

struct operands {
    uint32_t a, b, c;
};

static struct operands decode_operands(const uint16_t *code, enum operand_layout layout)
{
    uint32_t high = code[0] >> 8;
    switch (layout) {
    case OPERANDS_A_B:
        return (struct operands){high & 0xf, high >> 4, 0};
    case OPERANDS_AA_BB_CC:
        return (struct operands){high, code[1] & 0xffU, code[1] >> 8};
    case OPERANDS_AA_BBBB:
        return (struct operands){high, code[1], 0};
    case OPERANDS_AAAA_BBBB:
        return (struct operands){code[1], code[2], 0};
    default:
        return (struct operands){high, 0, 0};
    }
}

static register_kind kind_of_type(const char *descriptor)
{
    size_t dimensions = 0;
    while (dimensions < MAX_DIMENSIONS && descriptor[dimensions] == '[')
        dimensions++;
    if (dimensions > 0 && descriptor[dimensions] == 'F')
        return (register_kind)(KIND_FLOAT_ARRAY + dimensions - 1);
    return dimensions > 0 || descriptor[0] == 'L' ? KIND_REFERENCE : KIND_OTHER;
}

static register_kind kind_of_element(register_kind array)
{
    if (array == KIND_ZERO)
        return KIND_ZERO;
    return array > KIND_FLOAT_ARRAY && array < KIND_UNINITIALISED ? array - 1 : KIND_REFERENCE;
}

static uint32_t registers_of_type(const char *descriptor)
{
    return descriptor[0] == 'J' || descriptor[0] == 'D' ? 2 : 1;
}

static bool set(struct register_state *state, uint32_t number, register_kind kind)
{
    if (number >= state->count)
        return false;
    state->kinds[number] = kind;
    return true;
}

static void replace_all(struct register_state *state, register_kind old, register_kind new)
{
    for (uint32_t i = 0; i < state->count; i++)
        if (state->kinds[i] == old)
            state->kinds[i] = new;
}

/* A zero that has been used as a float can no longer be null. One used as an int still can. */
static void use_as_float(struct register_state *state, uint32_t number)
{
    if (number < state->count && state->kinds[number] == KIND_ZERO)
        state->kinds[number] = KIND_OTHER;
}

bool method_is_constructor(const struct shake_dex *dex, uint32_t method_id)
{
    return strcmp(shake_dex_method_id(dex, method_id, NULL, NULL), "<init>") == 0;
}

static register_kind kind_of_this(const struct shake_dex *dex, uint32_t method_id)
{
    const char *class_descriptor = "";
    shake_dex_method_id(dex, method_id, &class_descriptor, NULL);
    if (method_is_constructor(dex, method_id) &&
        strcmp(class_descriptor, "Ljava/lang/Object;") != 0)
        return KIND_UNINITIALISED;
    return KIND_REFERENCE;
}

bool register_state_enter(struct register_state *state, const struct shake_dex_method *method)
{
    const struct shake_dex *dex = state->dex;
    uint32_t next = state->count - method->argument_registers;
    memset(state->kinds, 0, state->count * sizeof *state->kinds);
    if (!(method->access_flags & DEX_ACCESS_STATIC))
        set(state, next++, kind_of_this(dex, method->id));

    struct dex_table parameters = dex_proto_parameters(dex, dex_method_proto(dex, method->id));
    for (size_t i = 0; i < parameters.count; i++) {
        const char *type = shake_dex_type(dex, load_u16(parameters.entries + 2 * i));
        set(state, next, kind_of_type(type));
        next += registers_of_type(type);
    }
    return next == state->count;
}

/* The register of an invoke's argument, or UINT32_MAX past the last. */
static uint32_t argument(const uint16_t *code, uint32_t position)
{
    if (dex_opcodes[(uint8_t)code[0]].layout == OPERANDS_RANGE)
        return position < code[0] >> 8U ? code[2] + position : UINT32_MAX;
    if (position >= code[0] >> 12U || position >= MAX_LISTED_ARGUMENTS)
        return UINT32_MAX;
    return position < 4 ? code[2] >> 4 * position & 0xfU : code[0] >> 8 & 0xfU;
}

static bool invoke(struct register_state *state, const uint16_t *code, bool has_this)
{
    const struct shake_dex *dex = state->dex;
    uint32_t method_id = code[1];
    if (method_id >= dex->method_ids.count)
        return false;

    uint32_t proto = dex_method_proto(dex, method_id), position = has_this;
    struct dex_table parameters = dex_proto_parameters(dex, proto);
    for (size_t i = 0; i < parameters.count; i++) {
        const char *type = shake_dex_type(dex, load_u16(parameters.entries + 2 * i));
        if (type[0] == 'F')
            use_as_float(state, argument(code, position));
        position += registers_of_type(type);
    }
    state->result = kind_of_type(dex_proto_return_type(dex, proto));
    if (!has_this)
        return true;

    uint32_t receiver = argument(code, 0);
    if (receiver >= state->count)
        return false;
    if (state->kinds[receiver] >= KIND_UNINITIALISED && method_is_constructor(dex, method_id))
        replace_all(state, state->kinds[receiver], KIND_REFERENCE);
    return true;
}

static bool constant_is_zero(const uint16_t *code, uint32_t units)
{
    return units == 1 ? code[0] >> 12 == 0 : code[1] == 0 && code[units - 1] == 0;
}

static bool access_field(struct register_state *state, uint32_t field, uint32_t number, bool load)
{
    const char *type = NULL;
    if (!shake_dex_field_id(state->dex, field, NULL, &type))
        return false;
    if (load)
        return set(state, number, kind_of_type(type));
    if (type[0] == 'F')
        use_as_float(state, number);
    return true;
}

bool register_state_step(struct register_state *state, const uint16_t *code, uint16_t site)
{
    struct dex_opcode opcode = dex_opcodes[(uint8_t)code[0]];
    struct operands at = decode_operands(code, opcode.layout);
    const char *type;
    if (opcode.flags & OPCODE_READS_FLOAT_A)
        use_as_float(state, at.a);
    if (opcode.flags & OPCODE_READS_FLOAT_B)
        use_as_float(state, at.b);
    if (opcode.flags & OPCODE_READS_FLOAT_C)
        use_as_float(state, at.c);

    switch ((enum opcode_effect)opcode.effect) {
    case EFFECT_NONE:
        return true;
    case EFFECT_PRIMITIVE:
        return set(state, at.a, KIND_OTHER);
    case EFFECT_WIDE:
        return set(state, at.a, KIND_OTHER) && set(state, at.a + 1, KIND_OTHER);
    case EFFECT_REFERENCE:
        return set(state, at.a, KIND_REFERENCE);
    case EFFECT_CONSTANT:
        return set(state, at.a, constant_is_zero(code, opcode.units) ? KIND_ZERO : KIND_OTHER);
    case EFFECT_MOVE:
        return at.b < state->count && set(state, at.a, state->kinds[at.b]);
    case EFFECT_RESULT:
        return set(state, at.a, state->result);
    case EFFECT_NAMED_TYPE:
        type = shake_dex_type(state->dex, code[1]);
        return type && set(state, at.a, kind_of_type(type));
    case EFFECT_FILLED_ARRAY:
        type = shake_dex_type(state->dex, code[1]);
        state->result = type ? kind_of_type(type) : KIND_OTHER;
        return type != NULL;
    case EFFECT_NEW_INSTANCE:
        /* An object from the last time round a loop must not be initialised along with this one. */
        replace_all(state, KIND_UNINITIALISED + site, KIND_OTHER);
        return set(state, at.a, KIND_UNINITIALISED + site);
    case EFFECT_LOAD_ELEMENT:
        return at.b < state->count && set(state, at.a, kind_of_element(state->kinds[at.b]));
    case EFFECT_STORE_ELEMENT:
        if (at.b < state->count && state->kinds[at.b] == KIND_FLOAT_ARRAY)
            use_as_float(state, at.a);
        return true;
    case EFFECT_LOAD_FIELD:
    case EFFECT_STORE_FIELD:
        return access_field(state, code[1], at.a, opcode.effect == EFFECT_LOAD_FIELD);
    case EFFECT_INVOKE:
    case EFFECT_INVOKE_STATIC:
        return invoke(state, code, opcode.effect == EFFECT_INVOKE);
    case EFFECT_INVOKE_DYNAMIC:
        state->result = KIND_REFERENCE;
        return true;
    }
    return false;
}
