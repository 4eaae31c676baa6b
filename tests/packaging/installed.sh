# shellcheck shell=bash
# Checks of an installed prefix, for install.sh and release.sh.
# shellcheck source=../check.sh
source "$SOURCE/tests/check.sh"

readonly consumer=$SOURCE/tests/packaging/consumer

expect_own_stack() {
    expect_exit 0 "$@"
    expect_match out '^print_stack at .*print_stack\.c:[1-9]'
    expect_match out '^main at .*print_stack\.c:[1-9]'
    expect_match out '^end: complete$'
}

# check_consumer CMAKE_ARG...: builds consumer/ outside the project.
check_consumer() {
    mkdir consumer
    cp "$consumer/CMakeLists.txt" "$SOURCE/examples/print_stack.c" consumer
    TIME_LIMIT=600 expect_exit 0 cmake -S consumer -B consumer/build -G Ninja -DCMAKE_C_FLAGS=-g "$@"
    TIME_LIMIT=600 expect_exit 0 cmake --build consumer/build --target print_stack
    expect_own_stack consumer/build/print_stack
}

# check_pkg_config PREFIX
check_pkg_config() {
    local flags
    # shellcheck disable=SC2162 # pkg-config escapes spaces with backslashes
    read -a flags < <(PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs stackshake)
    cc -g -o print_stack "$SOURCE/examples/print_stack.c" "${flags[@]}"
    expect_own_stack env LD_LIBRARY_PATH="$1/lib" ./print_stack
}

# check_finds_the_demo_bug PREFIX: as a user other than root. PREFIX is below the current folder.
check_finds_the_demo_bug() {
    local as_user=()
    ((EUID != 0)) || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    cc -g -O1 -o demo "$SOURCE/examples/word_count.c" -lgc
    chmod -R a+rX .
    expect_exit 1 "${as_user[@]}" env -i PATH=/usr/bin "$1/bin/stackshake" gc -- ./demo
    expect_match err 'word_count\.c:[1-9]'
}
