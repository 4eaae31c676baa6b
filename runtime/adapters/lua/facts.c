/* What the command knows of Lua. */
#include "runtime/adapters/runtime_facts.h"

const struct runtime_facts lua_facts = {.title = "Lua 5.4", .modules = {"liblua", "lua5."}};
