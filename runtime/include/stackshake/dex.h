/* Turns a position in Dalvik bytecode into what a stack walker needs: a method and a source line,
 * their names before R8 or ProGuard changed them, and the registers that hold references.
 *
 * A pc counts 16-bit code units from the start of its method. Functions that take a const file or
 * mapping are thread-safe; those marked "signal-safe" also allocate nothing and take no lock. Every
 * `error` may be null. The library owns the structures that it hands out, and may add to their
 * ends. */
#ifndef STACKSHAKE_DEX_H
#define STACKSHAKE_DEX_H

#include <stackshake/register_map.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Files */

struct shake_dex;

/* Checks the tables of a .dex (versions 035 to 041) or Dalvik .odex file, but not its checksum.
 * `bytes` is 4-byte aligned and must outlive the result. `header_offset` is 0, or what
 * shake_dex_next returned. */
struct shake_dex *shake_dex_open(const void *bytes, size_t size, size_t header_offset,
                                 struct shake_format_error *error);

void shake_dex_close(struct shake_dex *dex);

/* A version 041 file can hold several DEX files. Returns the offset of the next one, or 0. */
size_t shake_dex_next(const struct shake_dex *dex);

/* What an instruction's index refers to. Strings are in the file's own modified UTF-8. Each gives
 * null if there is no such index. Members have three parts: the descriptor of the class, the name,
 * and a field's descriptor or a method's shorty. Signal-safe. */
const char *shake_dex_string(const struct shake_dex *dex, uint32_t index);
const char *shake_dex_type(const struct shake_dex *dex, uint32_t index);
const char *shake_dex_field_id(const struct shake_dex *dex, uint32_t index,
                               const char **class_descriptor, const char **type);
const char *shake_dex_method_id(const struct shake_dex *dex, uint32_t index,
                                const char **class_descriptor, const char **shorty);

/* As smali spells it, or null if the opcode is unused. */
const char *shake_dex_opcode_name(uint8_t opcode);

/* Methods */

/* A method that the file defines. */
struct shake_dex_method {
    const uint16_t *code; /* null if it is abstract or native */
    uint32_t code_units;
    uint32_t id; /* as in an invoke instruction */
    uint32_t access_flags;
    uint32_t class_index;    /* with the next, its place in a register pool */
    uint32_t index_in_class; /* direct methods come first */
    uint16_t registers;
    uint16_t argument_registers; /* the last ones */
};

/* Method `index` in the file's order, or null past the last one. Signal-safe. */
const struct shake_dex_method *shake_dex_method(const struct shake_dex *dex, size_t index);

/* The method whose code holds `address`, or null. Stores the pc. R8 can give several methods the
 * same code; the first one stands for them. A binary search; signal-safe. */
const struct shake_dex_method *shake_dex_method_at(const struct shake_dex *dex, const void *address,
                                                   uint32_t *pc);

enum shake_dex_name_style {
    SHAKE_DEX_NAME_JAVA,  /* java.util.List.get */
    SHAKE_DEX_NAME_SMALI, /* Ljava/util/List;->get(I)Ljava/lang/Object; */
};

/* Writes the method's name in UTF-8, with control characters as \xNN. Cuts it and returns its whole
 * length as snprintf does. Signal-safe. */
size_t shake_dex_method_name(const struct shake_dex *dex, const struct shake_dex_method *method,
                             enum shake_dex_name_style style, char *name, size_t size);

/* Positions */

/* The line at `pc`, or 0 if it is unknown. Stores the source file or null, unless `file` is null.
 * Reads the debug information only as far as `pc`. Signal-safe. */
uint32_t shake_dex_line(const struct shake_dex *dex, const struct shake_dex_method *method,
                        uint32_t pc, const char **file);

/* Visits the method's positions up to its last instruction, and only the last of several at one pc.
 * Returns false if the method is damaged. Signal-safe. */
bool shake_dex_positions(const struct shake_dex *dex, const struct shake_dex_method *method,
                         void (*visit)(void *context, uint32_t pc, uint32_t line), void *context,
                         struct shake_format_error *error);

/* Visits each method with the bytes of its code item and its debug item. An item that methods share
 * is split evenly among them, so the parts add up. */
bool shake_dex_sizes(const struct shake_dex *dex,
                     void (*visit)(void *context, const struct shake_dex_method *method,
                                   size_t code_bytes, size_t debug_bytes),
                     void *context, struct shake_format_error *error);

/* Register maps */

/* Works out the map that Dalvik makes for a method. It does not verify the code, but refuses what
 * it cannot follow. The format is SHAKE_REGISTER_MAP_NONE for a method with no code, over 2,040
 * registers or over 65,535 code units. The code of an .odex file is refused. */
struct shake_register_map *shake_dex_register_map(const struct shake_dex *dex,
                                                  const struct shake_dex_method *method,
                                                  struct shake_format_error *error);

/* The maps of all methods: the stored ones of an .odex file, and generated ones otherwise. */
struct shake_register_pool *shake_dex_register_pool(const struct shake_dex *dex,
                                                    struct shake_format_error *error);

/* Mappings */

struct shake_mapping;

/* Reads the text of an R8 or ProGuard mapping file, and copies what it needs. */
struct shake_mapping *shake_mapping_parse(const char *text, size_t size,
                                          struct shake_format_error *error);

void shake_mapping_free(struct shake_mapping *mapping);

/* A frame as the source had it. Its strings last as long as the mapping and the arguments. */
struct shake_source_frame {
    const char *class_name;
    const char *method;
    const char *file; /* null unless the mapping records it */
    uint32_t line;    /* 0 if unknown */
    uint32_t reading; /* counts from 0; an ambiguous frame has several readings */
};

/* Visits the frames that one obfuscated frame stands for, innermost first within each reading, and
 * returns the number of readings. That is 0 if the mapping lacks the class. A reading has no frames
 * if the compiler made the method up. `line` is 0 if unknown.
 *
 * `carry` takes the position inside an outlined method to its caller: set it to 0, then pass it for
 * each frame of a stack, innermost first. Signal-safe. */
size_t shake_mapping_restore(const struct shake_mapping *mapping, const char *class_name,
                             const char *method, uint32_t line, uint32_t *carry,
                             void (*visit)(void *context, const struct shake_source_frame *frame),
                             void *context);

/* Copies text line by line, restoring the Java stack traces in it as R8's retrace does. */
bool shake_mapping_retrace(const struct shake_mapping *mapping, FILE *input, FILE *output,
                           struct shake_format_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
