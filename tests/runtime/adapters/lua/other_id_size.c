/* Makes a stock Lua look as if it had been built with a LUA_IDSIZE of ID_SIZE. Lua's own two
 * functions have been renamed, and these take their places. */
#define lua_getinfo stock_getinfo
#define lua_getstack stock_getstack
#include <lua.h>
#undef lua_getinfo
#undef lua_getstack

#include <string.h>

struct resized_debug {
    char before_source[offsetof(lua_Debug, short_src)];
    char short_source[ID_SIZE];
    struct CallInfo *call;
};

int lua_getstack(lua_State *L, int level, struct resized_debug *resized)
{
    lua_Debug debug;
    if (!stock_getstack(L, level, &debug))
        return 0;
    resized->call = debug.i_ci;
    return 1;
}

int lua_getinfo(lua_State *L, const char *what, struct resized_debug *resized)
{
    lua_Debug debug = {.i_ci = resized->call};
    int status = stock_getinfo(L, what, &debug);
    memcpy(resized->before_source, &debug, sizeof resized->before_source);
    return status;
}
