/* Maps a DEX file, publishes it, and links its types, fields and methods. */
#include "vm.h"

#include <errno.h>
#include <fcntl.h>
#include <stackshake/dex_frames.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ACCESS_STATIC = 0x8
};

struct program program;

static const struct shake_dex *open_and_publish(const char *path)
{
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || fstat(file, &status) != 0)
        refuse("%s: %s", path, strerror(errno));
    size_t size = (size_t)status.st_size;
    const void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        refuse("%s: is empty, or not a regular file", path);

    struct shake_format_error error;
    const struct shake_dex *dex = shake_dex_open(bytes, size, 0, &error);
    if (!dex)
        refuse("%s: at offset %zu: %s", path, error.offset, error.reason);
    int failure = shake_dex_register(bytes, size);
    if (failure)
        refuse("cannot publish %s: %s", path, strerror(failure));
    return dex;
}

static void *allocate_table(uint32_t count, size_t entry_size)
{
    void *table = calloc(count + 1UL, entry_size);
    if (!table)
        refuse("out of memory");
    return table;
}

static bool is_reference(const char *descriptor)
{
    return descriptor[0] == 'L' || descriptor[0] == '[';
}

static void link_types(void)
{
    while (shake_dex_type(program.dex, program.type_count))
        program.type_count++;
    program.types = allocate_table(program.type_count, sizeof *program.types);
    for (uint32_t i = 0; i < program.type_count; i++) {
        struct type *type = &program.types[i];
        type->descriptor = shake_dex_type(program.dex, i);
        type->is_array = type->descriptor[0] == '[';
        type->holds_references = type->is_array && is_reference(type->descriptor + 1);
    }
}

/* The file sorts its fields by their classes, in the order of its types. */
static void link_fields(void)
{
    while (shake_dex_field_id(program.dex, program.field_count, NULL, NULL))
        program.field_count++;
    program.fields = allocate_table(program.field_count, sizeof *program.fields);
    struct type *owner = program.types;
    for (uint32_t i = 0; i < program.field_count; i++) {
        const char *class_descriptor, *descriptor;
        shake_dex_field_id(program.dex, i, &class_descriptor, &descriptor);
        while (owner->descriptor && owner->descriptor != class_descriptor)
            owner++;
        if (!owner->descriptor)
            refuse("the file's fields are out of order");
        if (owner->field_count++ == 0)
            owner->first_field = i;
        program.fields[i] = (struct field){owner, is_reference(descriptor)};
    }
}

static void check_opcodes(const struct shake_dex_method *method)
{
    for (uint32_t pc = 0, units; pc < method->code_units; pc += units) {
        uint8_t opcode = (uint8_t)method->code[pc];
        units = instruction_units(opcode);
        if (units == 0) {
            char name[METHOD_NAME_BYTES];
            shake_dex_method_name(program.dex, method, SHAKE_DEX_NAME_JAVA, name, sizeof name);
            refuse("%s uses %s at pc %u, which is outside the subset", name,
                   shake_dex_opcode_name(opcode), pc);
        }
    }
}

/* Making the map also checks that every branch and every opcode is sound. */
static void define_method(const struct shake_dex_method *definition)
{
    struct shake_format_error error;
    struct method *method = &program.methods[definition->id];
    method->definition = definition;
    method->argument_count = definition->argument_registers;
    method->map = shake_dex_register_map(program.dex, definition, &error);
    if (!method->map)
        refuse("at offset %zu: %s", error.offset, error.reason);
    if (shake_register_map_format(method->map) == SHAKE_REGISTER_MAP_NONE)
        refuse("a method is too large to have a register map");
    check_opcodes(definition);
}

static void link_methods(void)
{
    while (shake_dex_method_id(program.dex, program.method_count, NULL, NULL))
        program.method_count++;
    program.methods = allocate_table(program.method_count, sizeof *program.methods);
    for (uint32_t i = 0; i < program.method_count; i++) {
        const char *class_descriptor, *shorty;
        const char *name = shake_dex_method_id(program.dex, i, &class_descriptor, &shorty);
        program.methods[i].entry = builtin_find(class_descriptor, name, shorty);
        /* A shorty starts with the result. Of the built-ins, only <init> also takes `this`. */
        program.methods[i].argument_count = (uint32_t)strlen(shorty) - (name[0] != '<');
    }
    const struct shake_dex_method *definition;
    for (size_t i = 0; (definition = shake_dex_method(program.dex, i)); i++)
        if (definition->code)
            define_method(definition);
}

const struct method *program_load(const char *path)
{
    program.dex = open_and_publish(path);
    link_types();
    link_fields();
    link_methods();
    for (uint32_t i = 0; i < program.method_count; i++) {
        const struct method *method = &program.methods[i];
        if (method->definition && method->definition->access_flags & ACCESS_STATIC &&
            method->argument_count == 0 &&
            strcmp(shake_dex_method_id(program.dex, i, NULL, NULL), "main") == 0)
            return method;
    }
    refuse("%s has no static main()V", path);
}
