/* Finds CPython's functions, and declines a version or build whose layout is not known. */
#include "python_runtime.h"

#include "runtime/adapters/runtime_memory.h"

#include <stdio.h>
#include <stdlib.h>

struct python_runtime python;

/* Py_GetVersion works before Python has started. From outside, what a release has added tells it.
 */
static const char *find_version(const struct module *module)
{
    static char text[sizeof "255.255.255"];
    const char *(*get_version)(void) = adapter_symbol(module, "Py_GetVersion");
    if (space_is_own())
        return get_version ? get_version() : "?";
    uint32_t number =
        runtime_int_field(ACCESS_CHECKED, (uintptr_t)adapter_variable(module, "Py_Version"), 0);
    snprintf(text, sizeof text, "%u.%u.%u", number >> 24, number >> 16 & 0xff, number >> 8 & 0xff);
    return number ? text : adapter_symbol(module, "PyGC_IsEnabled") ? "3.10" : "<3.10";
}

/* Returns null, or why the version is declined. */
static const char *choose_layout(const struct module *module)
{
    static char reason[80];
    const char *version = find_version(module);
    unsigned long minor = strncmp(version, "3.", 2) == 0 ? strtoul(version + 2, NULL, 10) : 0;
    for (size_t i = 0; i < sizeof python_layouts / sizeof *python_layouts; i++) {
        if (python_layouts[i].minor == minor) {
            python.layout = python_layouts[i];
            return NULL;
        }
    }
    snprintf(reason, sizeof reason, "CPython %.*s is not supported (3.10 to 3.14 are)",
             (int)strcspn(version, " "), version);
    return reason;
}

static size_t root_offset(size_t in_layout)
{
    return python.layout.minor < 13 ? in_layout
                                    : runtime_field(ACCESS_CHECKED, python.state, in_layout);
}

static void find_roots(void)
{
    const struct python_roots *listed = &python.layout.roots;
    python.roots = (struct python_roots){
        root_offset(listed->first_interpreter), root_offset(listed->next_interpreter),
        root_offset(listed->first_thread), root_offset(listed->modules), root_offset(listed->gil)};
}

static bool find_functions(const struct module *module)
{
#define FIND(member, name) (python.member = adapter_symbol(module, name))
    return FIND(is_initialized, "Py_IsInitialized") &&
           (FIND(running_thread, "PyThreadState_GetUnchecked") ||
            FIND(running_thread, "_PyThreadState_UncheckedGet")) &&
           FIND(own_thread, "PyGILState_GetThisThreadState") &&
           FIND(main_interpreter, "PyInterpreterState_Main") &&
           FIND(get_allocator, "PyMem_GetAllocator") && FIND(set_allocator, "PyMem_SetAllocator") &&
           FIND(error_occurred, "PyErr_Occurred") && FIND(clear_error, "PyErr_Clear") &&
           FIND(gc_is_enabled, "PyGC_IsEnabled") &&
           FIND(add_pending_call, "_PyEval_AddPendingCall") &&
           FIND(new_function, "PyCFunction_NewEx") && FIND(call, "PyObject_CallFunction") &&
           FIND(tuple_get, "PyTuple_GetItem") && FIND(is_true, "PyObject_IsTrue") &&
           FIND(release, "Py_DecRef") && FIND(destroy, "_Py_Dealloc");
#undef FIND
}

const char *python_runtime_open(const struct module *module)
{
    const char *refusal = choose_layout(module);
    if (refusal)
        return refusal;
    python.module = module;
    python.code_type = (uintptr_t)adapter_variable(module, "PyCode_Type");
    python.built_in_modules = adapter_variable(module, "PyImport_Inittab");
    python.function_type = (uintptr_t)adapter_variable(module, "PyCFunction_Type");
    python.state = (uintptr_t)adapter_variable(module, "_PyRuntime");
    if (!python.code_type || !python.state || !python.built_in_modules || !find_functions(module))
        return "this CPython does not export its C API";
    /* These builds have a larger object header, which moves every field. */
    if (runtime_word(ACCESS_CHECKED, python.code_type + PYTHON_TYPE_BASIC_SIZE) !=
        python.layout.code_size)
        return "free-threaded and trace-refs builds of CPython are not supported";
    find_roots();
    return NULL;
}

bool python_runs_main_interpreter(void)
{
    uintptr_t thread = (uintptr_t)python.running_thread();
    return thread && python.is_initialized() &&
           runtime_word(ACCESS_DIRECT, thread + PYTHON_THREAD_INTERPRETER) ==
               (uintptr_t)python.main_interpreter();
}

bool python_is_bundled(const struct module *extension)
{
    return strstr(extension->path, "/lib-dynload/") != NULL;
}

struct python_method *python_method_of_gc(const char *name)
{
    const struct python_built_in *module = *python.built_in_modules;
    while (module->name && strcmp(module->name, "gc") != 0)
        module++;
    struct python_method *method = module->name ? module->define()->methods : NULL;
    while (method && method->name && strcmp(method->name, name) != 0)
        method++;
    return method && method->name ? method : NULL;
}
