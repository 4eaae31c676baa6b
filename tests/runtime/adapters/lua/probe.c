/* Native frames for frames.lua to stand among. */
#include "../probe_stop.h"

#include <lauxlib.h>

static int stop(lua_State *L)
{
    probe_stop();
    return 0;
}

static int call_back(lua_State *L)
{
    lua_call(L, 0, 0);
    return 0;
}

int luaopen_probe(lua_State *L)
{
    static const luaL_Reg functions[] = {{"stop", stop}, {"call_back", call_back}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
