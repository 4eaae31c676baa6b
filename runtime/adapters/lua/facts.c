/* What the command knows of Lua. */
#include "runtime/adapters/runtime_facts.h"

const struct runtime_facts lua_facts = {
    .title = "Lua",
    .modules = "@(liblua*([-0-9.])?(-c++).so*|lua*([0-9.]))",
    .if_freed =
        {
            [HOLDER_NONE] = "Lua found no reference to it. Leave it on the stack while C code uses "
                            "it, or anchor it with luaL_ref.",
            [HOLDER_OBJECT] =
                "Lua does not look inside a userdata. Anchor it in the holder with "
                "lua_setiuservalue, or before 5.4 with lua_setuservalue or lua_setfenv.",
            [HOLDER_HEAP] =
                "Lua does not look there. Anchor it with luaL_ref until C code is done with it.",
            [HOLDER_GLOBAL] = "Lua does not look there. Anchor it in the registry with luaL_ref.",
        },
};
