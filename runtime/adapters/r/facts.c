/* What the command knows of R. */
#include "runtime/adapters/runtime_facts.h"

const struct runtime_facts r_facts = {.title = "R", .modules = {"libR.so"}};
