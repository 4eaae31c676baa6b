/* Notices the program's reads of the collector's counters. */
#pragma once

/* Call it before Lua runs. It does nothing unless the run is for that, or if `lua_gc` is null. */
void lua_counters_watch(void *lua_gc);
