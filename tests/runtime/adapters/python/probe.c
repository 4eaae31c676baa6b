/* Native frames for frames.py to stand among. */
#include <Python.h>

#include "../probe_stop.h"

static PyObject *stop(PyObject *module, PyObject *keeps_gil)
{
    PyThreadState *state = keeps_gil == Py_True ? NULL : PyEval_SaveThread();
    probe_stop();
    if (state)
        PyEval_RestoreThread(state);
    Py_RETURN_NONE;
}

static PyObject *call_back(PyObject *module, PyObject *function)
{
    Py_XDECREF(PyObject_CallNoArgs(function));
    Py_RETURN_NONE;
}

PyMODINIT_FUNC PyInit_probe(void)
{
    static PyMethodDef methods[] = {
        {"stop", stop, METH_O, NULL}, {"call_back", call_back, METH_O, NULL}, {0}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, "probe", .m_size = -1,
                                 .m_methods = methods};
    return PyModule_Create(&module);
}
