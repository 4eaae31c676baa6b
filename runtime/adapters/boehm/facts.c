/* What the command knows of the Boehm collector. */
#include "runtime/adapters/runtime_facts.h"

const struct runtime_facts boehm_facts = {.title = "Boehm GC", .modules = {"libgc.so"}};
