/* tp_dealloc releases its content before it untracks, though no content in the test runs code. The
 * label and the sizes never can, so they may go first. */
#include <Python.h>

struct box {
    PyObject base;
    PyObject *label, *sizes, *content;
};

static int traverse(struct box *box, visitproc visit, void *arg)
{
    Py_VISIT(box->sizes);
    Py_VISIT(box->content);
    return 0;
}

static void destroy(struct box *box)
{
    Py_CLEAR(box->label);
    Py_CLEAR(box->sizes);
#ifdef FIXED
    PyObject_GC_UnTrack(box);
#endif
    Py_CLEAR(box->content);
    PyObject_GC_Del(box);
}

static PyTypeObject box_type = {
    .ob_base.ob_base.ob_refcnt = 1,
    .tp_name = "ext.Box",
    .tp_basicsize = sizeof(struct box),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC,
    .tp_traverse = (traverseproc)traverse,
    .tp_dealloc = (destructor)destroy,
};

static PyObject *new_box(PyObject *module, PyObject *content)
{
    struct box *box = (struct box *)PyType_GenericAlloc(&box_type, 0);
    if (!box)
        return NULL;
    box->label = PyBytes_FromString("a box");
    box->sizes = Py_BuildValue("[ii]", 1000, 2000);
    box->content = Py_NewRef(content);
    return &box->base;
}

PyMODINIT_FUNC PyInit_ext(void)
{
    static PyMethodDef methods[] = {{"box", new_box, METH_O, NULL}, {0}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, "ext", .m_size = -1, .m_methods = methods};
    return PyType_Ready(&box_type) ? NULL : PyModule_Create(&module);
}
