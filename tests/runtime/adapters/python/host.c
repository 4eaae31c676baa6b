/* Loads libpython late and privately, as a plug-in host does: host LIBRARY ARGUMENT... */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL); /* extensions need its symbols */
    int (*python_main)(int, char **) = dlsym(library, "Py_BytesMain");
    argv[1] = "/usr/bin/python3";
    return python_main(argc - 1, argv + 1);
}
