/* What the command knows of CPython. */
#include "runtime/adapters/runtime_facts.h"

const struct runtime_facts python_facts = {.title = "CPython",
                                           .modules = {"libpython3", "python3"}};
