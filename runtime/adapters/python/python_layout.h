/* The little that the adapter knows of CPython's private structures, for each minor version.
 * tests/runtime/adapters/python/layout.c checks it against the real headers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Offsets that are the same in every supported version. */
enum {
    PYTHON_OBJECT_TYPE = 8,
    PYTHON_OBJECT_SIZE = 16, /* a code object's instructions, a string's length */
    PYTHON_TYPE_BASIC_SIZE = 32,
    PYTHON_BYTES_DATA = 32,
    PYTHON_STRING_STATE = 32,
    PYTHON_THREAD_NEXT = 8,
    PYTHON_THREAD_INTERPRETER = 16,
    PYTHON_FRAME_INSTRUCTION = 56,
    PYTHON_CODE_FILE = 112,
    PYTHON_CODE_NAME = 120,
    PYTHON_CODE_LINE_TABLE = 136,
    PYTHON_INSTRUCTION_BYTES = 2,
    PYTHON_OWNED_BY_GENERATOR = 1,
    PYTHON_OWNED_BY_ENTRY = 3, /* from 3.12: this and above mark a call of the interpreter loop */
};

/* Offsets in 3.11, where a _PyCFrame marks a call of the interpreter loop. */
enum {
    PYTHON_311_ENTRY_PREVIOUS = 16,
    PYTHON_311_FRAME_IS_ENTRY = 68,
    PYTHON_311_INTERPRETER_COLLECTOR = 648,
};

struct python_layout {
    unsigned minor;
    unsigned thread_id;   /* native_thread_id */
    unsigned thread_top;  /* cframe, or from 3.13 current_frame */
    unsigned entry_frame; /* current_frame in a _PyCFrame */
    unsigned frame_code, frame_previous, frame_owner;
    unsigned code_first_line, code_first_traceable, code_instructions;
    unsigned ascii_data, string_data;
};

static const struct python_layout python_layouts[] = {
    /* minor; two for a thread; entry_frame; three for a frame; three for code; two for a string */
    {11, 160, 56, 8, 32, 48, 69, 72, 168, 184, 48, 72},
    {12, 144, 56, 0, 0, 8, 70, 68, 176, 192, 40, 56},
    {13, 160, 72, 0, 0, 8, 70, 68, 184, 200, 40, 56},
    {14, 160, 72, 0, 0, 8, 74, 68, 192, 208, 40, 56},
};

enum {
    PYTHON_YOUNG,
    PYTHON_MIDDLE,
    PYTHON_OLD,
    PYTHON_GENERATIONS,
};

struct python_generation {
    void *list[2];
    int threshold, count;
};

/* struct _gc_runtime_state of 3.11. */
struct python_collector {
    void *trash;
    int trash_depth, enabled, debug;
    struct python_generation generations[PYTHON_GENERATIONS];
    void *youngest;
    struct python_generation permanent;
    struct {
        ptrdiff_t collections, collected, uncollectable;
    } totals[PYTHON_GENERATIONS];
    int collecting;
    void *garbage, *callbacks;
    ptrdiff_t long_lived_total, long_lived_pending;
};

/* The rest is public: PyMethodDef, the start of PyModuleDef, struct _inittab, PyMemAllocatorEx and
 * PyMemAllocatorDomain. */
struct python_method {
    const char *name;
    void *unread[3];
};

struct python_module_definition {
    void *unread[8];
    const struct python_method *methods;
};

struct python_built_in {
    const char *name;
    const struct python_module_definition *(*define)(void);
};

struct python_allocator {
    void *context;
    void *(*malloc)(void *context, size_t bytes);
    void *(*calloc)(void *context, size_t count, size_t bytes);
    void *(*realloc)(void *context, void *block, size_t bytes);
    void (*free)(void *context, void *block);
};

enum python_domain {
    PYTHON_DOMAIN_MEMORY = 1,
    PYTHON_DOMAIN_OBJECT = 2,
};
