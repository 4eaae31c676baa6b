/* Compares python_layout.h with the headers that it is compiled against. Exits 0 if they agree. */
#define Py_BUILD_CORE
#include <Python.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#if PY_MINOR_VERSION == 10
#include <frameobject.h>
#include <opcode.h>
#else
#include <internal/pycore_dict.h>
#include <internal/pycore_frame.h>
#endif
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#endif

#include "runtime/adapters/python/python_layout.h"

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
    AT(layout->code_file, PyCodeObject, co_filename);
    AT(layout->code_name, PyCodeObject, co_name);
    AT(layout->code_line_table, PyCodeObject, co_linetable);
    AT(layout->code_first_line, PyCodeObject, co_firstlineno);
    SAME(PYTHON_INSTRUCTION_BYTES, sizeof(_Py_CODEUNIT));
    AT(PYTHON_THREAD_NEXT, PyThreadState, next);
    AT(PYTHON_THREAD_INTERPRETER, PyThreadState, interp);
}

#if PY_MINOR_VERSION == 10
static void compare_frames(const struct python_layout *layout)
{
    SAME(layout->code_size, sizeof(PyCodeObject));
    AT(PYTHON_310_CODE_INSTRUCTIONS, PyCodeObject, co_code);
    AT(layout->thread_id, PyThreadState, thread_id);
    AT(layout->thread_top, PyThreadState, cframe);
    AT(PYTHON_310_THREAD_FRAME, PyThreadState, frame);
    AT(layout->entry_previous, CFrame, previous);
    AT(layout->frame_code, PyFrameObject, f_code);
    AT(layout->frame_previous, PyFrameObject, f_back);
    AT(PYTHON_310_FRAME_STACK_DEPTH, PyFrameObject, f_stackdepth);
    AT(PYTHON_310_FRAME_INSTRUCTION, PyFrameObject, f_lasti);
    SAME(PYTHON_310_YIELD_FROM, YIELD_FROM);
}
#else
static void compare_frames(const struct python_layout *layout)
{
    AT(layout->code_first_traceable, PyCodeObject, _co_firsttraceable);
    AT(layout->code_size, PyCodeObject, co_code_adaptive);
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
    AT(layout->entry_previous, _PyCFrame, previous);
#endif
}
#endif

static void compare_heap(const struct python_layout *layout)
{
    SAME(sizeof(struct python_method), sizeof(PyMethodDef));
    AT(offsetof(struct python_module_definition, methods), PyModuleDef, m_methods);
    SAME(sizeof(struct python_built_in), sizeof(struct _inittab));
    SAME(PYTHON_DOMAIN_MEMORY, PYMEM_DOMAIN_MEM);
    SAME(PYTHON_DOMAIN_OBJECT, PYMEM_DOMAIN_OBJ);
    SAME(sizeof(struct python_allocator), sizeof(PyMemAllocatorEx));
    AT(offsetof(struct python_allocator, calloc), PyMemAllocatorEx, calloc);
    AT(offsetof(struct python_allocator, free), PyMemAllocatorEx, free);
#if PY_MINOR_VERSION <= 11
    AT(layout->interpreter_collector, PyInterpreterState, gc);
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

static void compare_types(void)
{
#define TYPE(ours, theirs) AT(offsetof(struct python_type, ours), PyTypeObject, theirs)
    TYPE(name, tp_name);
    TYPE(dealloc, tp_dealloc);
    TYPE(flags, tp_flags);
    TYPE(traverse, tp_traverse);
    TYPE(weak_list_offset, tp_weaklistoffset);
    TYPE(base, tp_base);
    TYPE(del, tp_del);
    TYPE(finalize, tp_finalize);
    SAME(PYTHON_IS_HEAP_TYPE, Py_TPFLAGS_HEAPTYPE);
    SAME(PYTHON_IS_CONTAINER, Py_TPFLAGS_HAVE_GC);
    SAME(PYTHON_IS_LIST, Py_TPFLAGS_LIST_SUBCLASS);
    SAME(PYTHON_IS_TUPLE, Py_TPFLAGS_TUPLE_SUBCLASS);
    SAME(PYTHON_IS_BYTES, Py_TPFLAGS_BYTES_SUBCLASS);
    SAME(PYTHON_IS_STRING, Py_TPFLAGS_UNICODE_SUBCLASS);
    SAME(PYTHON_IS_DICT, Py_TPFLAGS_DICT_SUBCLASS);
    SAME(python_is_metatype, Py_TPFLAGS_TYPE_SUBCLASS);
    SAME(sizeof(struct python_links), sizeof(PyGC_Head));
    AT(offsetof(struct python_links, previous), PyGC_Head, _gc_prev);
}

static void compare_dicts(const struct python_layout *layout)
{
    AT(PYTHON_TYPE_DICT_OFFSET, PyTypeObject, tp_dictoffset);
    AT(PYTHON_FUNCTION_SELF, PyCFunctionObject, m_self);
    AT(PYTHON_DICT_KEYS, PyDictObject, ma_keys);
    AT(PYTHON_DICT_VALUES, PyDictObject, ma_values);
    AT(layout->type_keys, PyHeapTypeObject, ht_cached_keys);
#if PY_MINOR_VERSION >= 11
    SAME(PYTHON_HAS_MANAGED_DICT, Py_TPFLAGS_MANAGED_DICT);
    AT(layout->values_items, PyDictValues, values);
    AT(offsetof(struct python_keys, log2_index_bytes), PyDictKeysObject, dk_log2_index_bytes);
    AT(offsetof(struct python_keys, has_only_strs), PyDictKeysObject, dk_kind);
    AT(offsetof(struct python_keys, count), PyDictKeysObject, dk_nentries);
    AT(sizeof(struct python_keys), PyDictKeysObject, dk_indices);
#endif
#if PY_MINOR_VERSION >= 13
    SAME(PYTHON_HAS_INLINE_VALUES, Py_TPFLAGS_INLINE_VALUES);
#endif
}

static void compare_threads(const struct python_layout *layout)
{
    const struct python_roots *roots = &layout->roots;
    AT(layout->thread_pointer, PyThreadState, thread_id);
    AT(offsetof(_PyRuntimeState, interpreters.head) + PYTHON_MAIN_AFTER_FIRST_INTERPRETER,
       _PyRuntimeState, interpreters.main);
    AT(PYTHON_GIL_HOLDER, struct _gil_runtime_state, last_holder);
    AT(PYTHON_GIL_LOCKED, struct _gil_runtime_state, locked);
    AT(PYTHON_GIL_CONDITION, struct _gil_runtime_state, cond);
    AT(PYTHON_GIL_MUTEX, struct _gil_runtime_state, mutex);
#if PY_MINOR_VERSION >= 13
    AT(roots->first_interpreter, _Py_DebugOffsets, runtime_state.interpreters_head);
    AT(roots->next_interpreter, _Py_DebugOffsets, interpreter_state.next);
    AT(roots->first_thread, _Py_DebugOffsets, interpreter_state.threads_head);
    AT(roots->modules, _Py_DebugOffsets, interpreter_state.imports_modules);
    AT(roots->gil, _Py_DebugOffsets, interpreter_state.ceval_gil);
#else
    AT(roots->first_interpreter, _PyRuntimeState, interpreters.head);
    AT(roots->next_interpreter, PyInterpreterState, next);
#if PY_MINOR_VERSION == 10
    AT(roots->first_thread, PyInterpreterState, tstate_head);
#else
    AT(roots->first_thread, PyInterpreterState, threads.head);
#endif
#if PY_MINOR_VERSION == 12
    AT(roots->modules, PyInterpreterState, imports.modules);
    AT(roots->gil, PyInterpreterState, ceval.gil);
#else
    AT(roots->modules, PyInterpreterState, modules);
    AT(roots->gil, _PyRuntimeState, ceval.gil);
#endif
#endif
}

int main(void)
{
    const struct python_layout *layout =
        &python_layouts[PY_MINOR_VERSION - python_layouts[0].minor];
    SAME(layout->minor, PY_MINOR_VERSION);
    compare_objects(layout);
    compare_frames(layout);
    compare_heap(layout);
    compare_types();
    compare_dicts(layout);
    compare_threads(layout);
    return differences != 0;
}
