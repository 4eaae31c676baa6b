#!/usr/bin/env bash
# Builds the committed tree from scratch in each way that users get it. `./dev release` runs this;
# it is too slow for the ordinary tests. LIBUNWIND_PREFIX names another libunwind to try.
# shellcheck source=installed.sh
source "$SOURCE/tests/packaging/installed.sh"

export TIME_LIMIT=900

# Makes a repository whose branch `main` is the project's HEAD, and prints its URL.
publish() {
    git init -q --bare -b main origin.git
    git -C "$SOURCE" push -q --no-verify "$PWD/origin.git" HEAD:refs/heads/main
    echo "file://$PWD/origin.git"
}

# build_clone [CMAKE_ARG...]
build_clone() {
    git clone -q "$(publish)" checkout
    expect_exit 0 cmake -S checkout -B checkout/build -DSTACKSHAKE_WERROR=ON "$@"
    expect_exit 0 cmake --build checkout/build -j "$(nproc)"
}

# check_clone [CMAKE_ARG...]: the prefix is moved, and the checkout deleted, before it is used.
check_clone() {
    build_clone "$@"
    expect_exit 0 cmake --install checkout/build --prefix "$PWD/first"
    mv first moved
    rm -rf checkout
    check_finds_the_demo_bug "$PWD/moved"
    check_pkg_config "$PWD/moved"
}

test_clone_built_by_clang() {
    check_clone -DCMAKE_C_COMPILER=clang
}

test_clone_built_against_another_libunwind() {
    [[ ${LIBUNWIND_PREFIX:-} ]] || skip "LIBUNWIND_PREFIX is not set"
    PKG_CONFIG_PATH=$LIBUNWIND_PREFIX/lib/pkgconfig check_clone -DCMAKE_C_COMPILER=gcc
    ldd moved/lib/stackshake/*.so >libraries
    expect_match libraries "libunwind-$(uname -m).* => $LIBUNWIND_PREFIX/"
}

test_deb_built_by_gcc() {
    local package
    build_clone -DCMAKE_C_COMPILER=gcc
    expect_exit 0 cpack --config checkout/build/CPackConfig.cmake
    rm -rf checkout _CPack_Packages
    dpkg-deb --field stackshake_*.deb Depends >depends
    for package in libc6 libunwind8 libelf1 libdw1 liblzma5 libglib2.0-0 libjansson4; do
        expect_match depends "(^| )$package"
    done
    expect_exit 0 apt-get install --simulate ./stackshake_*.deb
    dpkg-deb --extract stackshake_*.deb root
    check_finds_the_demo_bug "$PWD/root/usr"
    check_consumer -DCMAKE_PREFIX_PATH="$PWD/root/usr"
}

test_program_built_through_fetch_content_prints_its_stack() {
    check_consumer -DGIT_URL="$(publish)"
}

run_tests "$@"
