/* The little that the adapter knows of CPython's private structures, for each minor version.
 * tests/runtime/adapters/python/layout.c checks it against the real headers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Offsets that are the same in every supported version. */
enum {
    PYTHON_OBJECT_TYPE = 8,
    PYTHON_OBJECT_SIZE = 16, /* a string's length; from 3.11 a code object's instructions */
    PYTHON_TYPE_BASIC_SIZE = 32,
    PYTHON_BYTES_DATA = 32,
    PYTHON_STRING_STATE = 32,
    PYTHON_THREAD_NEXT = 8,
    PYTHON_THREAD_INTERPRETER = 16,
    PYTHON_INSTRUCTION_BYTES = 2,
    PYTHON_TYPE_DICT_OFFSET = 288,
    PYTHON_FUNCTION_SELF = 24,
    PYTHON_DICT_KEYS = 32,
    PYTHON_DICT_VALUES = 40,
    PYTHON_MAIN_AFTER_FIRST_INTERPRETER = 8,
    PYTHON_GIL_HOLDER = 8,
    PYTHON_GIL_LOCKED = 16,
    PYTHON_GIL_CONDITION = 32,
    PYTHON_GIL_MUTEX = 80,
};

/* In 3.10, a frame is an object, and a code object keeps its instructions in a `bytes`. */
enum {
    PYTHON_310_THREAD_FRAME = 24,
    PYTHON_310_FRAME_STACK_DEPTH = 80,
    PYTHON_310_FRAME_INSTRUCTION = 96, /* an index, which is -1 before the first */
    PYTHON_310_CODE_INSTRUCTIONS = 48,
    PYTHON_310_YIELD_FROM = 72,
    PYTHON_310_KEYS_SLOTS = 8,
    PYTHON_310_KEYS_COUNT = 32,
    PYTHON_310_KEYS_INDEXES = 40,
};

/* From 3.11. */
enum {
    PYTHON_FRAME_INSTRUCTION = 56,
    PYTHON_OWNED_BY_GENERATOR = 1,
    PYTHON_OWNED_BY_ENTRY = 3, /* from 3.12: this and above mark a call of the interpreter loop */
    PYTHON_MANAGED_DICT = 24,  /* these two lie before the object */
    PYTHON_311_MANAGED_VALUES = 32,
};

/* PyDictKeysObject, from 3.11. The indexes follow it, and then the entries. */
struct python_keys {
    ptrdiff_t references;
    uint8_t log2_slots, log2_index_bytes, has_only_strs;
    uint32_t version;
    size_t usable, count;
};

/* The way from _PyRuntime to the threads. From 3.13, a layout has the places in _Py_DebugOffsets at
 * which the runtime itself gives these. */
struct python_roots {
    size_t first_interpreter;                       /* in the runtime */
    size_t next_interpreter, first_thread, modules; /* in an interpreter */
    size_t gil; /* up to 3.11 it lies in the runtime; later an interpreter points to it */
};

/* An entry is the CFrame that a call of the interpreter loop keeps, up to 3.12. What a version
 * lacks, or the adapter does not read in it, is 0. */
struct python_layout {
    unsigned minor;
    unsigned thread_id;  /* native_thread_id; in 3.10 thread_id, which is a pthread_t */
    unsigned thread_top; /* cframe, or from 3.13 current_frame */
    unsigned entry_frame, entry_previous;
    unsigned frame_code, frame_previous, frame_owner;
    unsigned code_file, code_name, code_line_table, code_first_line, code_first_traceable;
    unsigned code_size; /* from 3.11, the instructions follow */
    unsigned ascii_data, string_data;
    unsigned interpreter_collector;
    unsigned thread_pointer; /* thread_id */
    unsigned type_keys, values_items;
    struct python_roots roots;
};

/* clang-format off */
static const struct python_layout python_layouts[] = {
    /*   thread    entry   frame        code                          string   collector
     *   pointer  instances  roots */
    {10, 176, 48,  0, 8,   32, 24, 0,   104, 112, 120, 40, 0,   176,  48, 72,  616,
         176,     872, 0,    {32, 0,  8,  856, 352}},
    {11, 160, 56,  8, 16,  32, 48, 69,  112, 120, 136, 72, 168, 184,  48, 72,  648,
         152,     872, 0,    {40, 0,  16, 888, 360}},
    {12, 144, 56,  0, 0,   0,  8,  70,  112, 120, 136, 68, 176, 192,  40, 56,  0,
         136,     880, 0,    {40, 0,  72, 944, 384}},
    {13, 160, 72,  0, 0,   0,  8,  70,  112, 120, 136, 68, 184, 200,  40, 56,  0,
         152,     880, 8,    {40, 64, 72, 88,  112}},
    {14, 160, 72,  0, 0,   0,  8,  74,  112, 120, 136, 68, 192, 208,  40, 56,  0,
         152,     880, 8,    {40, 64, 72, 96,  120}},
};
/* clang-format on */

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

/* struct _gc_runtime_state of 3.10 and 3.11. */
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

/* PyGC_Head, which precedes a container. The low bits of both are flags. */
struct python_links {
    uintptr_t next, previous;
};

enum {
    PYTHON_LINK_FLAGS = 3
};

enum python_type_flags {
    PYTHON_HAS_INLINE_VALUES = 1 << 2, /* from 3.13 */
    PYTHON_HAS_MANAGED_DICT = 1 << 4,  /* from 3.11 */
    PYTHON_IS_HEAP_TYPE = 1 << 9,
    PYTHON_IS_CONTAINER = 1 << 14, /* Py_TPFLAGS_HAVE_GC */
    PYTHON_IS_LIST = 1 << 25,
    PYTHON_IS_TUPLE = 1 << 26,
    PYTHON_IS_BYTES = 1 << 27,
    PYTHON_IS_STRING = 1 << 28,
    PYTHON_IS_DICT = 1 << 29,
};

/* Py_TPFLAGS_TYPE_SUBCLASS */
static const unsigned long python_is_metatype = 1UL << 31;

struct python_object {
    uint32_t references; /* the low half, which is all that an object has that can die */
    uint32_t unread;
    const struct python_type *type;
};

typedef int python_visitor(struct python_object *object, void *context);

/* PyTypeObject. Up to 3.11 it lacks the last word. */
struct python_type {
    struct python_object object;
    ptrdiff_t unread_size;
    const char *name;
    ptrdiff_t unread_sizes[2];
    void (*dealloc)(struct python_object *object);
    void *unread_methods[14];
    unsigned long flags;
    const char *unread_doc;
    int (*traverse)(struct python_object *object, python_visitor *visit, void *context);
    void *unread_clear_and_compare[2];
    ptrdiff_t weak_list_offset;
    void *unread_tables[5];
    const struct python_type *base;
    void *unread_more[14];
    void *del;
    unsigned unread_version;
    void *finalize;
    void *unread_end[2];
};

/* The rest is public: PyMethodDef, the start of PyModuleDef, struct _inittab, PyMemAllocatorEx and
 * PyMemAllocatorDomain. */
struct python_method {
    const char *name;
    void *function;
    void *unread[2];
};

struct python_module_definition {
    void *unread[8];
    struct python_method *methods;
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
