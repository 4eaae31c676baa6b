/* What the command knows of HotSpot. */
#include "runtime/adapters/runtime_facts.h"

const struct runtime_facts jvm_facts = {.title = "HotSpot", .modules = {"libjvm.so"}};
