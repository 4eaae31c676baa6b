/* What the command knows of CPython. */
#include "runtime/adapters/runtime_facts.h"

const struct runtime_facts python_facts = {
    .title = "CPython",
    .modules = "@(libpython3*.so*|python3*([0-9.]))",
    .if_freed =
        {
            [HOLDER_NONE] =
                "The collector took it for garbage. Own a reference with Py_INCREF while C code "
                "uses it, and let each tp_traverse visit only the references that its object owns.",
        },
    .if_visited = "The collector called its tp_traverse, which did harm. Call PyObject_GC_Track "
                  "only once all fields are set and PyObject_GC_UnTrack before any is cleared, and "
                  "visit only references that it owns.",
    .rules = {{"dealloc-tracked", "releases a field while its object is still tracked",
               "The field's object died, and could have run a finalizer or a weak reference's "
               "callback. A collection in there would destroy the owner a second time. Call "
               "PyObject_GC_UnTrack first in tp_dealloc."},
              {"traverse-count", "reports more references than exist",
               "An object was visited more often than its reference count allows, so the collector "
               "may clear it while it is in use. Call Py_VISIT once for each reference that is "
               "owned, and for no borrowed one."}},
};
