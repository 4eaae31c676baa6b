/* The CPython in this process: its version and the functions that the adapter calls. */
#pragma once

#include "adapter.h"
#include "python_layout.h"

struct python_runtime {
    const struct module *module;
    struct python_layout layout;
    uintptr_t code_type;

    int (*is_initialized)(void);
    void *(*running_thread)(void); /* the holder of the GIL; from 3.12 only if that is the caller */
    void *(*own_thread)(void);
    void *(*main_interpreter)(void);
    void *(*first_interpreter)(void);
    void *(*next_interpreter)(void *interpreter);
    void *(*first_thread)(void *interpreter);
    void (*get_allocator)(enum python_domain domain, struct python_allocator *allocator);
    void (*set_allocator)(enum python_domain domain, struct python_allocator *allocator);

    void *(*error_occurred)(void);
    void (*clear_error)(void);
    int (*gc_is_enabled)(void);
    ptrdiff_t (*gc_collect)(void);
    int (*add_pending_call)(void *interpreter, int (*call)(void *), void *argument, int flags);
    void *(*sys_get)(const char *name);
    void *(*dict_get)(void *dict, const char *key);
    void *(*tuple_get)(void *tuple, ptrdiff_t index);
    void *(*call_method)(void *object, const char *name, const char *format, ...);
    int (*is_true)(void *object);
    void (*release)(void *object);
};

extern __attribute__((visibility("hidden"))) struct python_runtime python;
extern const struct adapter python_adapter;

/* Fills `python`. Returns null, or why this CPython is declined. */
const char *python_runtime_open(const struct module *module);
