/* The CPython in the current space: its version and the functions that the adapter calls. */
#pragma once

#include "python_layout.h"
#include "runtime/adapters/adapter.h"

struct python_runtime {
    const struct module *module;
    struct python_layout layout;
    struct python_roots roots;
    uintptr_t state; /* _PyRuntime */
    uintptr_t code_type, function_type;
    const struct python_built_in *const *built_in_modules;

    int (*is_initialized)(void);
    void *(*running_thread)(void); /* the holder of the GIL; from 3.12 only if that is the caller */
    void *(*own_thread)(void);
    void *(*main_interpreter)(void);
    void (*get_allocator)(enum python_domain domain, struct python_allocator *allocator);
    void (*set_allocator)(enum python_domain domain, struct python_allocator *allocator);

    void *(*error_occurred)(void);
    void (*clear_error)(void);
    int (*gc_is_enabled)(void);
    int (*add_pending_call)(void *interpreter, int (*call)(void *), void *argument, int flags);
    void *(*new_function)(const struct python_method *method, void *self, void *module);
    void *(*call)(void *function, const char *format, ...);
    void *(*tuple_get)(void *tuple, ptrdiff_t index);
    int (*is_true)(void *object);
    void (*release)(void *object);
    void (*destroy)(void *object);
};

extern __attribute__((visibility("hidden"))) struct python_runtime python;
extern const struct adapter python_adapter;

/* Fills `python`. Returns null, or why this CPython is declined. */
const char *python_runtime_open(const struct module *module);

/* Whether the caller, which holds a GIL, is in the main interpreter, and that has started. */
bool python_runs_main_interpreter(void);

/* Whether an extension belongs to the standard library. */
bool python_is_bundled(const struct module *extension);

/* The entry of a function of the gc module, which need not have been imported; or null. */
struct python_method *python_method_of_gc(const char *name);
