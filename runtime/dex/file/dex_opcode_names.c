/* The names of the Dalvik opcodes. */
#include <stackshake/dex.h>

#define ACCESSES(verb)                                                                             \
    verb, verb "-wide", verb "-object", verb "-boolean", verb "-byte", verb "-char", verb "-short"
#define INVOKES(suffix)                                                                            \
    "invoke-virtual" suffix, "invoke-super" suffix, "invoke-direct" suffix,                        \
        "invoke-static" suffix, "invoke-interface" suffix
#define TESTS(suffix)                                                                              \
    "if-eq" suffix, "if-ne" suffix, "if-lt" suffix, "if-ge" suffix, "if-gt" suffix, "if-le" suffix
#define PRODUCTS(suffix) "mul-" suffix, "div-" suffix, "rem-" suffix
#define ARITHMETIC(suffix) "add-" suffix, "sub-" suffix, PRODUCTS(suffix)
#define LOGIC(suffix) "and-" suffix, "or-" suffix, "xor-" suffix
#define SHIFTS(suffix) "shl-" suffix, "shr-" suffix, "ushr-" suffix
#define INTEGRAL(suffix) ARITHMETIC(suffix), LOGIC(suffix), SHIFTS(suffix)
#define BINARY(suffix)                                                                             \
    INTEGRAL("int" suffix), INTEGRAL("long" suffix), ARITHMETIC("float" suffix),                   \
        ARITHMETIC("double" suffix)

/* Arrays in place of pointers spare the loader a relocation for each name. */
/* clang-format off */
static const char names[256][sizeof "invoke-polymorphic/range"] = {
    "nop", "move", "move/from16", "move/16", "move-wide", "move-wide/from16", "move-wide/16",
    "move-object", "move-object/from16", "move-object/16",
    "move-result", "move-result-wide", "move-result-object", "move-exception",
    "return-void", "return", "return-wide", "return-object",
    "const/4", "const/16", "const", "const/high16",
    "const-wide/16", "const-wide/32", "const-wide", "const-wide/high16",
    "const-string", "const-string/jumbo", "const-class", "monitor-enter", "monitor-exit",
    "check-cast", "instance-of", "array-length", "new-instance", "new-array",
    "filled-new-array", "filled-new-array/range", "fill-array-data",
    "throw", "goto", "goto/16", "goto/32", "packed-switch", "sparse-switch",
    "cmpl-float", "cmpg-float", "cmpl-double", "cmpg-double", "cmp-long", TESTS(""), TESTS("z"),
    [0x44] = ACCESSES("aget"), ACCESSES("aput"), ACCESSES("iget"), ACCESSES("iput"),
    ACCESSES("sget"), ACCESSES("sput"), INVOKES(""),
    [0x74] = INVOKES("/range"),
    [0x7b] = "neg-int", "not-int", "neg-long", "not-long", "neg-float", "neg-double",
    "int-to-long", "int-to-float", "int-to-double", "long-to-int", "long-to-float",
    "long-to-double", "float-to-int", "float-to-long", "float-to-double", "double-to-int",
    "double-to-long", "double-to-float", "int-to-byte", "int-to-char", "int-to-short",
    BINARY(""), BINARY("/2addr"),
    "add-int/lit16", "rsub-int", PRODUCTS("int/lit16"), LOGIC("int/lit16"),
    "add-int/lit8", "rsub-int/lit8", PRODUCTS("int/lit8"), LOGIC("int/lit8"), SHIFTS("int/lit8"),
    [0xfa] = "invoke-polymorphic", "invoke-polymorphic/range", "invoke-custom",
    "invoke-custom/range", "const-method-handle", "const-method-type",
};
/* clang-format on */

const char *shake_dex_opcode_name(uint8_t opcode)
{
    return names[opcode][0] ? names[opcode] : NULL;
}
