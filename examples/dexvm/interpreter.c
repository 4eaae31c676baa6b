/* Runs bytecode. Each interpreted call has a native frame of its own, which carries its dex pc. */
#include "vm.h"

#include <stackshake/dex_frames.h>
#include <string.h>

enum {
    MAX_STACK_BYTES = 4 << 20, /* half of what Linux gives the main thread */
    MAX_ARGUMENTS = 255,
};

/* The subset. A name that ends in FIRST or LAST bounds a family. */
enum opcode {
    NOP = 0x00,
    MOVE = 0x01,
    MOVE_FROM16 = 0x02,
    MOVE_OBJECT = 0x07,
    MOVE_OBJECT_FROM16 = 0x08,
    MOVE_RESULT = 0x0a,
    MOVE_RESULT_OBJECT = 0x0c,
    RETURN_VOID = 0x0e,
    RETURN = 0x0f,
    RETURN_OBJECT = 0x11,
    CONST_4 = 0x12,
    CONST_16 = 0x13,
    CONST = 0x14,
    CONST_HIGH16 = 0x15,
    ARRAY_LENGTH = 0x21,
    NEW_INSTANCE = 0x22,
    NEW_ARRAY = 0x23,
    GOTO = 0x28,
    GOTO_16 = 0x29,
    IF_FIRST = 0x32,
    IF_LAST = 0x37,
    IF_ZERO_FIRST = 0x38,
    IF_ZERO_LAST = 0x3d,
    AGET = 0x44,
    AGET_OBJECT = 0x46,
    APUT = 0x4b,
    APUT_OBJECT = 0x4d,
    IGET = 0x52,
    IGET_OBJECT = 0x54,
    IPUT = 0x59,
    IPUT_OBJECT = 0x5b,
    INVOKE_VIRTUAL = 0x6e,
    INVOKE_DIRECT = 0x70,
    INVOKE_STATIC = 0x71,
    INVOKE_VIRTUAL_RANGE = 0x74,
    INVOKE_DIRECT_RANGE = 0x76,
    INVOKE_STATIC_RANGE = 0x77,
    INT_FIRST = 0x90,
    INT_LAST = 0x9a,
    INT_2ADDR_FIRST = 0xb0,
    INT_2ADDR_LAST = 0xba,
    LIT16_FIRST = 0xd0,
    LIT16_LAST = 0xd7,
    LIT8_FIRST = 0xd8,
    LIT8_LAST = 0xe2,
};

/* In the order of each family of opcodes. */
enum comparison {
    EQ,
    NE,
    LT,
    GE,
    GT,
    LE
};
enum operation {
    ADD,
    SUB,
    MUL,
    DIV,
    REM,
    AND,
    OR,
    XOR,
    SHL,
    SHR,
    USHR
};

struct frame *innermost_frame;

uint32_t instruction_units(uint8_t opcode)
{
    switch (opcode) {
    case NOP:
    case MOVE:
    case MOVE_OBJECT:
    case MOVE_RESULT:
    case MOVE_RESULT_OBJECT:
    case RETURN_VOID:
    case RETURN:
    case RETURN_OBJECT:
    case CONST_4:
    case ARRAY_LENGTH:
    case GOTO:
    case INT_2ADDR_FIRST ... INT_2ADDR_LAST:
        return 1;
    case MOVE_FROM16:
    case MOVE_OBJECT_FROM16:
    case CONST_16:
    case CONST_HIGH16:
    case NEW_INSTANCE:
    case NEW_ARRAY:
    case GOTO_16:
    case IF_FIRST ... IF_ZERO_LAST:
    case AGET:
    case AGET_OBJECT:
    case APUT:
    case APUT_OBJECT:
    case IGET:
    case IGET_OBJECT:
    case IPUT:
    case IPUT_OBJECT:
    case INT_FIRST ... INT_LAST:
    case LIT16_FIRST ... LIT8_LAST:
        return 2;
    case CONST:
    case INVOKE_VIRTUAL:
    case INVOKE_DIRECT:
    case INVOKE_STATIC:
    case INVOKE_VIRTUAL_RANGE:
    case INVOKE_DIRECT_RANGE:
    case INVOKE_STATIC_RANGE:
        return 3;
    default:
        return 0;
    }
}

static value *register_at(const struct frame *frame, uint32_t number)
{
    if (number >= frame->method->definition->registers)
        fail("there is no register v%u", number);
    return &frame->registers[number];
}

static bool compare(enum comparison comparison, value a, value b)
{
    const bool results[] = {
        [EQ] = a == b, [NE] = a != b, [LT] = (a < b), [GE] = a >= b, [GT] = (a > b), [LE] = a <= b};
    return results[comparison];
}

/* The operands are ints, so only the result can exceed 32 bits. Java lets it wrap. */
static int32_t calculate(enum operation operation, value a, value b)
{
    if ((operation == DIV || operation == REM) && b == 0)
        fail("division by zero");
    switch (operation) {
    case ADD:
        return (int32_t)(a + b);
    case SUB:
        return (int32_t)(a - b);
    case MUL:
        return (int32_t)(a * b);
    case DIV:
        return (int32_t)(a / b);
    case REM:
        return (int32_t)(a % b);
    case AND:
        return (int32_t)(a & b);
    case OR:
        return (int32_t)(a | b);
    case XOR:
        return (int32_t)(a ^ b);
    case SHL:
        return (int32_t)((uint32_t)a << (b & 31));
    case SHR:
        return (int32_t)a >> (b & 31);
    default:
        return (int32_t)((uint32_t)a >> (b & 31));
    }
}

/* With a literal, subtraction runs the other way. */
static int32_t calculate_with_literal(enum operation operation, value a, value literal)
{
    return operation == SUB ? calculate(SUB, literal, a) : calculate(operation, a, literal);
}

static struct object *dereference(value reference)
{
    if (!reference)
        fail("null reference");
    return (struct object *)reference;
}

static value *element_of(value reference, value index)
{
    struct object *array = dereference(reference);
    if (!array->type->is_array || (size_t)index >= array->length)
        fail("%s has no element %d", array->type->descriptor, (int)index);
    return &array->slots[index];
}

static value *field_of(value reference, uint32_t field)
{
    struct object *object = dereference(reference);
    if (field >= program.field_count || program.fields[field].owner != object->type)
        fail("%s has no such field", object->type->descriptor);
    return &object->slots[field - object->type->first_field];
}

static value new_object(uint32_t type_index, value array_length)
{
    if (type_index >= program.type_count || array_length < 0)
        fail("there is no such type, or the length is negative");
    const struct type *type = &program.types[type_index];
    return (value)heap_allocate(type, type->is_array ? (size_t)array_length : type->field_count);
}

/* No collection can happen while the arguments are outside a frame. */
static value invoke(const struct frame *frame, const uint16_t *code)
{
    const struct method *method = &program.methods[code[1]];
    bool is_range = (uint8_t)code[0] >= INVOKE_VIRTUAL_RANGE;
    uint32_t count = is_range ? code[0] >> 8 : code[0] >> 12;
    if (!method->entry || count != method->argument_count) {
        const char *class_descriptor = NULL;
        const char *name = shake_dex_method_id(program.dex, code[1], &class_descriptor, NULL);
        fail("%s has no method %s with %u arguments", class_descriptor, name, count);
    }
    static value arguments[MAX_ARGUMENTS];
    uint64_t listed = code[2] | (code[0] & 0x0f00U) << 8;
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = *register_at(frame, is_range ? code[2] + i : listed >> 4 * i & 0xf);
    return method->entry(arguments);
}

/* The operands, named as in the bytecode's specification. */
#define V_A (*register_at(frame, code[0] >> 8 & 0xfU))
#define V_B (*register_at(frame, code[0] >> 12))
#define V_AA (*register_at(frame, code[0] >> 8))
#define V_BB (*register_at(frame, code[1] & 0xffU))
#define V_CC (*register_at(frame, code[1] >> 8))

/* Runs an instruction that goes on to the next. `result` is that of the last call. */
static void execute(const struct frame *frame, const uint16_t *code, value *result)
{
    uint8_t opcode = (uint8_t)code[0];
    switch (opcode) {
    case NOP:
        break;
    case MOVE:
    case MOVE_OBJECT:
        V_A = V_B;
        break;
    case MOVE_FROM16:
    case MOVE_OBJECT_FROM16:
        V_AA = *register_at(frame, code[1]);
        break;
    case MOVE_RESULT:
    case MOVE_RESULT_OBJECT:
        V_AA = *result;
        break;
    case CONST_4:
        V_A = (int16_t)code[0] >> 12;
        break;
    case CONST_16:
        V_AA = (int16_t)code[1];
        break;
    case CONST:
        V_AA = (int32_t)(code[1] | (uint32_t)code[2] << 16);
        break;
    case CONST_HIGH16:
        V_AA = (int32_t)((uint32_t)code[1] << 16);
        break;
    case ARRAY_LENGTH:
        V_A = (value)dereference(V_B)->length;
        break;
    case NEW_INSTANCE:
        V_AA = new_object(code[1], 0);
        break;
    case NEW_ARRAY:
        V_A = new_object(code[1], V_B);
        break;
    case AGET:
    case AGET_OBJECT:
        V_AA = *element_of(V_BB, V_CC);
        break;
    case APUT:
    case APUT_OBJECT:
        *element_of(V_BB, V_CC) = V_AA;
        break;
    case IGET:
    case IGET_OBJECT:
        V_A = *field_of(V_B, code[1]);
        break;
    case IPUT:
    case IPUT_OBJECT:
        *field_of(V_B, code[1]) = V_A;
        break;
    case INT_FIRST ... INT_LAST:
        V_AA = calculate(opcode - INT_FIRST, V_BB, V_CC);
        break;
    case INT_2ADDR_FIRST ... INT_2ADDR_LAST:
        V_A = calculate(opcode - INT_2ADDR_FIRST, V_A, V_B);
        break;
    case LIT16_FIRST ... LIT16_LAST:
        V_A = calculate_with_literal(opcode - LIT16_FIRST, V_B, (int16_t)code[1]);
        break;
    case LIT8_FIRST ... LIT8_LAST:
        V_AA = calculate_with_literal(opcode - LIT8_FIRST, V_BB, (int16_t)code[1] >> 8);
        break;
    default:
        *result = invoke(frame, code);
    }
}

/* Unwinders find `*pc` through interpret_marked, which the macro defines as a call of interpret. */
value interpret(const uint16_t *volatile *pc, const struct frame *frame);
value interpret_marked(const uint16_t *volatile *pc, const struct frame *frame);
SHAKE_DEX_INTERPRETER(interpret_marked, interpret);

__attribute__((used)) value interpret(const uint16_t *volatile *pc, const struct frame *frame)
{
    for (value result = 0;;) {
        const uint16_t *code = *pc;
        uint8_t opcode = (uint8_t)code[0];
        ptrdiff_t step = instruction_units(opcode);
        switch (opcode) {
        case RETURN_VOID:
            return 0;
        case RETURN:
        case RETURN_OBJECT:
            return V_AA;
        case GOTO:
            step = (int16_t)code[0] >> 8;
            break;
        case GOTO_16:
            step = (int16_t)code[1];
            break;
        case IF_FIRST ... IF_LAST:
            step = compare(opcode - IF_FIRST, V_A, V_B) ? (int16_t)code[1] : step;
            break;
        case IF_ZERO_FIRST ... IF_ZERO_LAST:
            step = compare(opcode - IF_ZERO_FIRST, V_AA, 0) ? (int16_t)code[1] : step;
            break;
        default:
            execute(frame, code, &result);
        }
        *pc = code + step;
    }
}

value method_run(const value *arguments, const struct method *method)
{
    size_t locals = method->definition->registers - method->argument_count;
    value registers[method->definition->registers + 1];
    memset(registers, 0, locals * sizeof(value));
    for (size_t i = 0; i < method->argument_count; i++)
        registers[locals + i] = arguments[i];

    struct frame frame = {method->definition->code, method, registers, innermost_frame, 0};
    if (frame.caller)
        frame.stack_used = frame.caller->stack_used + ((uintptr_t)frame.caller - (uintptr_t)&frame);
    if (frame.stack_used > MAX_STACK_BYTES)
        fail("stack overflow");

    innermost_frame = &frame;
    value result = interpret_marked(&frame.pc, &frame);
    innermost_frame = frame.caller;
    return result;
}
