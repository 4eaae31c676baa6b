/* A view owns its first item through `items` only, but tp_traverse reports it once more. */
#include <Python.h>

struct view {
    PyObject base;
    PyObject *items, *first;
};

static int traverse(struct view *view, visitproc visit, void *arg)
{
    Py_VISIT(view->items);
#ifndef FIXED
    Py_VISIT(view->first);
#endif
    return 0;
}

static void destroy(struct view *view)
{
    PyObject_GC_UnTrack(view);
    Py_CLEAR(view->items);
    PyObject_GC_Del(view);
}

static int set_items(struct view *view, PyObject *arguments, PyObject *keywords)
{
    view->items = Py_NewRef(arguments);
    view->first = PyTuple_GetItem(arguments, 0);
    return view->first ? 0 : -1;
}

static PyTypeObject view_type = {
    .ob_base.ob_base.ob_refcnt = 1,
    .tp_name = "ext.View",
    .tp_basicsize = sizeof(struct view),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC,
    .tp_new = PyType_GenericNew,
    .tp_init = (initproc)set_items,
    .tp_traverse = (traverseproc)traverse,
    .tp_dealloc = (destructor)destroy,
};

PyMODINIT_FUNC PyInit_ext(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "ext", .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddType(module, &view_type) != 0)
        Py_CLEAR(module);
    return module;
}
