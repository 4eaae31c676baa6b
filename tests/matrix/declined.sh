# shellcheck shell=bash
# The runtime in PREFIX is one that no adapter supports. It must be declined with its VERSION, and
# must run unharmed.
# shellcheck source=../check.sh
source "$SOURCE/tests/check.sh"

# expect_declined NAME COMMAND...
expect_declined() {
    expect_exit 2 stackshake gc -- "${@:2}"
    expect_match err "$1 ${VERSION}[.0-9]* is not supported"
    expect_exit 0 stackshake sites -- "${@:2}"
}

test_jvm() {
    expect_declined JDK "$PREFIX/bin/javac" -version
}

test_lua() {
    expect_declined Lua "$PREFIX/bin/lua" -e 'io.open "/dev/null"'
}

# Node tells its own version only to an add-on.
test_node() {
    VERSION=$("$PREFIX/bin/node" -p 'process.versions.v8.split(".")[0]')
    expect_declined 'Node with V8' "$PREFIX/bin/node" -e 0
}

test_python() {
    expect_declined CPython "$PREFIX/bin/python" -c pass
}

test_ruby() {
    expect_declined Ruby "$PREFIX/bin/ruby" -e nil
}

run_tests "$@"
