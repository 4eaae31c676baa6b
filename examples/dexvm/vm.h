/* dexvm: a small VM for Dalvik bytecode that uses every part of the kit. docs/vm.md walks through
 * it, and states the subset that it runs. */
#pragma once

#include <stackshake/dex.h>

/* A register or a field: an int, or a pointer to a struct object. Only maps tell which. */
typedef intptr_t value;

struct type {
    const char *descriptor;
    uint32_t first_field, field_count; /* a class's fields are neighbours in the DEX file */
    bool is_array, holds_references;   /* the second is for arrays */
};

struct field {
    const struct type *owner;
    bool is_reference;
};

struct object {
    const struct type *type; /* null once the object has moved */
    union {
        size_t length;
        struct object *moved_to;
    };
    value slots[];
};

typedef value method_entry(const value *arguments);

struct method {
    method_entry *entry; /* a generated stub or a built-in function; null if it is not defined */
    const struct shake_dex_method *definition; /* null for a built-in */
    const struct shake_register_map *map;
    uint32_t argument_count;
};

/* Each array is indexed as the DEX file's instructions index it. */
struct program {
    const struct shake_dex *dex;
    struct type *types;
    struct field *fields;
    struct method *methods;
    uint32_t type_count, field_count, method_count;
};

struct frame {
    const uint16_t *volatile pc; /* unwinders read it, at any moment */
    const struct method *method;
    value *registers;
    struct frame *caller;
    size_t stack_used; /* by its callers, in bytes */
};

extern struct program program;
extern struct frame *innermost_frame;

enum {
    EXIT_FAILED = 1,  /* the program went wrong while it ran */
    EXIT_REFUSED = 2, /* it was not run */
    METHOD_NAME_BYTES = 256,
};

/* errors.c. Each prints a message and exits; `fail` adds the interpreted stack. */
__attribute__((noreturn, format(printf, 1, 2))) void refuse(const char *format, ...);
__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);

/* loader.c. Returns the main method. */
const struct method *program_load(const char *path);

/* builtins.c. Returns null if there is no such method. */
method_entry *builtin_find(const char *class_descriptor, const char *name, const char *shorty);

/* stubs.c. Gives each defined method its `entry`. */
void stubs_generate(void);

/* interpreter.c. The first gives 0 for an opcode outside the subset. Stubs call the second. */
uint32_t instruction_units(uint8_t opcode);
value method_run(const value *arguments, const struct method *method);

/* heap.c. With `lose_a_root`, the collector has the bug that stackshake is there to find. */
void heap_start(size_t bytes, bool lose_a_root);
struct object *heap_allocate(const struct type *type, size_t length);
