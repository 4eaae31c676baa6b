/* Embeds Python, with the module `ext` built in: embedder STATEMENTS */
#include <Python.h>

PyMODINIT_FUNC PyInit_ext(void);

int main(int argc, char **argv)
{
    PyImport_AppendInittab("ext", PyInit_ext);
    Py_Initialize();
    return PyRun_SimpleString(argv[1]) != 0 || Py_FinalizeEx() != 0;
}
