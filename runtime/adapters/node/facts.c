/* What the command knows of Node. */
#include "runtime/adapters/runtime_facts.h"

const struct runtime_facts node_facts = {
    .title = "Node",
    .modules = "@(node?(js)|libnode.so*|libuv.so*)",
    .if_freed = {[HOLDER_NONE] = "A pointer in C keeps no JavaScript object alive. Hold the object "
                                 "with napi_create_reference and a count of 1 until C is done."},
};
