#!/usr/bin/env bash
# This build, installed and then moved, works and shows users only what it should.
# shellcheck source=installed.sh
source "$SOURCE/tests/packaging/installed.sh"

install_and_move() {
    expect_exit 0 cmake --install "$BUILD" --prefix "$PWD/first"
    prefix="$PWD/moved prefix"
    mv first "$prefix"
}

needed_by() { readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | grep -v '^ld-linux'; }

test_moved_prefix_finds_the_demo_bug_as_an_ordinary_user() {
    install_and_move
    check_finds_the_demo_bug "$prefix"
}

test_program_built_through_pkg_config_prints_its_stack() {
    install_and_move
    check_pkg_config "$prefix"
}

test_program_built_through_find_package_prints_its_stack() {
    install_and_move
    check_consumer -DCMAKE_PREFIX_PATH="$prefix"
}

test_nothing_installed_refers_to_the_checkout() {
    install_and_move
    {
        find "$prefix/bin" "$prefix/lib" -type f \( -name '*.so*' -o -executable \) \
            -exec readelf -d {} + | grep PATH || true
        cat "$prefix"/lib/pkgconfig/* "$prefix"/lib/cmake/stackshake/*
    } >references
    ! grep -F -e "$SOURCE" -e "$BUILD" -e "$PWD/first" references || fail "a fixed path"
}

test_library_exports_what_its_headers_declare_and_the_debuggers_symbols() {
    install_and_move
    cat "$prefix"/include/stackshake/*.h | cc -fpreprocessed -E -P -w - |
        grep -oE '\bshake_[a-z0-9_]+\(' | tr -d '(' | sort -u >declared
    nm -D --defined-only --format=just-symbols "$prefix/lib/libstackshake.so" |
        grep -vxE '__jit_debug_(descriptor|register_code)' | sort >exported
    expect_match exported '^shake_backtrace$'
    diff declared exported
}

test_library_has_a_versioned_soname_and_like_the_agent_needs_only_libc() {
    install_and_move
    readelf -d "$prefix/lib/libstackshake.so" >dynamic
    expect_match dynamic 'SONAME.*\[libstackshake\.so\.0\]'
    expect_equal "$(needed_by "$prefix/lib/libstackshake.so")" libc.so.6
    expect_equal "$(needed_by "$prefix/lib/stackshake/libstackshake-agent.so")" libc.so.6
}

test_each_header_stands_alone_in_c_and_cxx() {
    local header
    install_and_move
    for header in "$prefix"/include/stackshake/*.h; do
        echo "#include <stackshake/${header##*/}>" >user.c
        gcc -std=c99 -pedantic -Wall -Wextra -Werror -fsyntax-only -I"$prefix/include" user.c
        g++ -std=c++11 -pedantic -Wall -Wextra -Werror -fsyntax-only -I"$prefix/include" user.c
    done
}

run_tests "$@"
