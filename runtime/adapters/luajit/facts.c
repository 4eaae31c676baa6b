/* What the command knows of LuaJIT. */
#include "runtime/adapters/runtime_facts.h"

const struct runtime_facts luajit_facts = {
    .title = "LuaJIT",
    .modules = "@(libluajit*.so*|luajit*)",
    .if_freed =
        {
            [HOLDER_NONE] = "LuaJIT found no reference to it. Keep it in a variable, in a table or "
                            "on the stack for as long as a pointer to it is used.",
            [HOLDER_OBJECT] =
                "LuaJIT does not follow pointers in a cdata or a userdata. Keep the "
                "object itself beside the pointer, such as in a table with weak keys.",
            [HOLDER_HEAP] =
                "LuaJIT does not look there. Keep it in a table until C is done with it.",
            [HOLDER_GLOBAL] = "LuaJIT does not look there. Keep it in a table, or in the registry.",
        },
};
