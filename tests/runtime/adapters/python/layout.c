/* Compares python_layout.h with the headers that it is compiled against. Exits 0 if they agree. */
#define Py_BUILD_CORE
#include <Python.h>
#include <internal/pycore_frame.h>
#include <internal/pycore_interp.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#endif

#include "python_layout.h"

static int differences;

static void compare(const char *name, size_t ours, size_t theirs)
{
    if (ours != theirs) {
        fprintf(stderr, "%s is %zu, not %zu\n", name, theirs, ours);
        differences++;
    }
}

#define SAME(ours, theirs) compare(#theirs, ours, theirs)
#define AT(ours, type, member) SAME(ours, offsetof(type, member))
#define COLLECTOR(ours, theirs)                                                                    \
    AT(offsetof(struct python_collector, ours), struct _gc_runtime_state, theirs)

static void compare_objects(const struct python_layout *layout)
{
    AT(PYTHON_OBJECT_TYPE, PyObject, ob_type);
    AT(PYTHON_OBJECT_SIZE, PyVarObject, ob_size);
    AT(PYTHON_OBJECT_SIZE, PyASCIIObject, length);
    AT(PYTHON_TYPE_BASIC_SIZE, PyTypeObject, tp_basicsize);
    AT(PYTHON_BYTES_DATA, PyBytesObject, ob_sval);
    AT(PYTHON_STRING_STATE, PyASCIIObject, state);
    SAME(layout->ascii_data, sizeof(PyASCIIObject));
    SAME(layout->string_data, sizeof(PyCompactUnicodeObject));
    AT(PYTHON_CODE_FILE, PyCodeObject, co_filename);
    AT(PYTHON_CODE_NAME, PyCodeObject, co_name);
    AT(PYTHON_CODE_LINE_TABLE, PyCodeObject, co_linetable);
    AT(layout->code_first_line, PyCodeObject, co_firstlineno);
    AT(layout->code_first_traceable, PyCodeObject, _co_firsttraceable);
    AT(layout->code_instructions, PyCodeObject, co_code_adaptive);
    SAME(PYTHON_INSTRUCTION_BYTES, sizeof(_Py_CODEUNIT));
}

static void compare_frames(const struct python_layout *layout)
{
    AT(PYTHON_THREAD_NEXT, PyThreadState, next);
    AT(PYTHON_THREAD_INTERPRETER, PyThreadState, interp);
    AT(layout->thread_id, PyThreadState, native_thread_id);
    AT(layout->frame_previous, _PyInterpreterFrame, previous);
    AT(layout->frame_owner, _PyInterpreterFrame, owner);
    SAME(PYTHON_OWNED_BY_GENERATOR, FRAME_OWNED_BY_GENERATOR);
    SAME(PYTHON_OWNED_BY_ENTRY, FRAME_OWNED_BY_FRAME_OBJECT + 1);
#if PY_MINOR_VERSION < 13
    AT(layout->thread_top, PyThreadState, cframe);
    AT(layout->entry_frame, _PyCFrame, current_frame);
    AT(layout->frame_code, _PyInterpreterFrame, f_code);
    AT(PYTHON_FRAME_INSTRUCTION, _PyInterpreterFrame, prev_instr);
#else
    AT(layout->thread_top, PyThreadState, current_frame);
    AT(layout->frame_code, _PyInterpreterFrame, f_executable);
    AT(PYTHON_FRAME_INSTRUCTION, _PyInterpreterFrame, instr_ptr);
#endif
#if PY_MINOR_VERSION == 11
    AT(PYTHON_311_ENTRY_PREVIOUS, _PyCFrame, previous);
    AT(PYTHON_311_FRAME_IS_ENTRY, _PyInterpreterFrame, is_entry);
#endif
}

static void compare_heap(void)
{
    SAME(sizeof(struct python_method), sizeof(PyMethodDef));
    AT(offsetof(struct python_module_definition, methods), PyModuleDef, m_methods);
    SAME(sizeof(struct python_built_in), sizeof(struct _inittab));
    SAME(PYTHON_DOMAIN_MEMORY, PYMEM_DOMAIN_MEM);
    SAME(PYTHON_DOMAIN_OBJECT, PYMEM_DOMAIN_OBJ);
    SAME(sizeof(struct python_allocator), sizeof(PyMemAllocatorEx));
    AT(offsetof(struct python_allocator, calloc), PyMemAllocatorEx, calloc);
    AT(offsetof(struct python_allocator, free), PyMemAllocatorEx, free);
#if PY_MINOR_VERSION == 11
    AT(PYTHON_311_INTERPRETER_COLLECTOR, PyInterpreterState, gc);
    COLLECTOR(enabled, enabled);
    COLLECTOR(generations[2].threshold, generations[2].threshold);
    COLLECTOR(generations[2].count, generations[2].count);
    COLLECTOR(youngest, generation0);
    COLLECTOR(totals[2].collections, generation_stats[2].collections);
    COLLECTOR(collecting, collecting);
    COLLECTOR(long_lived_total, long_lived_total);
    COLLECTOR(long_lived_pending, long_lived_pending);
#endif
}

int main(void)
{
    const struct python_layout *layout = &python_layouts[PY_MINOR_VERSION - 11];
    SAME(layout->minor, PY_MINOR_VERSION);
    compare_objects(layout);
    compare_frames(layout);
    compare_heap();
    return differences != 0;
}
