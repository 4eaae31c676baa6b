/* Compiles only if lua_layout.h agrees with Lua's public header. Debian ships no private one, so
 * lua.sh checks the rest against what Lua's own debug library reports. */
#include "runtime/adapters/lua/lua_layout.h"

#include <assert.h>
#include <lua.h>

static_assert(LUA_DEBUG_NAME * sizeof(uintptr_t) == offsetof(lua_Debug, name), "");
static_assert(sizeof(lua_Debug) - sizeof(uintptr_t) == offsetof(lua_Debug, i_ci), "");
static_assert(LUA_EXTRA_SPACE == LUA_EXTRASPACE, "");
static_assert(LUA_TAG_NIL == LUA_TNIL && LUA_TAG_STRING == LUA_TSTRING, "");
static_assert(LUA_TAG_THREAD == LUA_TTHREAD && LUA_TAG_PROTOTYPE == LUA_NUMTYPES + 1, "");
static_assert(LUA_TAG_TABLE == LUA_TTABLE && LUA_TAG_USERDATA == LUA_TUSERDATA, "");
static_assert(LUA_TAG_FUNCTION == LUA_TFUNCTION && LUA_TAG_C_CLOSURE % 16 == LUA_TFUNCTION, "");
static_assert(LUA_TAG_LUA_CLOSURE % 16 == LUA_TFUNCTION, "");
static_assert(__builtin_types_compatible_p(lua_allocator *, lua_Alloc), "");
