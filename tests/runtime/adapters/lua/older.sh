# shellcheck shell=bash
# The Lua adapter on Lua 5.1 or 5.3: older.sh VERSION [TEST...]
LUA=lua$1 SERIES=lua$1 ALLOCATORS=(counting limiting borrowed)
QUICK_CASES="finalized-owner popped-string unanchored-thread"
# shellcheck source=older.bash
source "$SOURCE/tests/runtime/adapters/lua/older.bash"

run_tests "${@:2}"
