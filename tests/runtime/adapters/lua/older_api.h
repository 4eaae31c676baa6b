/* Lets the C files here, which are written for 5.4, be compiled for Lua 5.3, 5.1 and LuaJIT. */
#pragma once

#include <lauxlib.h>

#if LUA_VERSION_NUM == 503
#define lua_newuserdatauv(L, bytes, values) lua_newuserdata(L, bytes)
#define lua_setiuservalue(L, index, number) lua_setuservalue(L, index)
#define lua_resume(L, from, count, results)                                                        \
    (lua_resume(L, from, count), *(results) = lua_gettop(L), lua_status(L))
#elif LUA_VERSION_NUM == 501
#define lua_newuserdatauv(L, bytes, values) lua_newuserdata(L, bytes)
#define lua_setiuservalue(L, index, number)                                                        \
    (lua_newtable(L), lua_insert(L, -2), lua_rawseti(L, -2, 1), lua_setfenv(L, index))
#define lua_resume(L, from, count, results)                                                        \
    (lua_resume(L, count), *(results) = lua_gettop(L), lua_status(L))
#define lua_rawsetp(L, index, key)                                                                 \
    (lua_pushlightuserdata(L, key), lua_insert(L, -2), lua_rawset(L, index))
#define luaL_tolstring(L, index, length) (lua_pushvalue(L, index), lua_tolstring(L, -1, length))
#define luaL_setmetatable(L, name) (luaL_getmetatable(L, name), lua_setmetatable(L, -2))
#define luaL_requiref(L, name, open, is_global)                                                    \
    (luaL_findtable(L, LUA_GLOBALSINDEX, "package.preload", 1), lua_pushcfunction(L, open),        \
     lua_setfield(L, -2, name))
#undef luaL_newlib
#define luaL_newlib(L, functions) (lua_newtable(L), luaL_register(L, NULL, functions))
#undef LUA_OK
#define LUA_OK 0
#endif

#if LUA_VERSION_NUM < 504
#define lua_gc(L, option) lua_gc(L, option, 0)
#endif
