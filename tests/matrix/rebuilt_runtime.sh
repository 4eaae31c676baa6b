#!/usr/bin/env bash
# usage: rebuilt_runtime.sh ruby-symbolic|ruby-static|r-symbolic|r-static PREFIX
# Builds Debian's source of a runtime as others link it, and installs it under PREFIX:
#   symbolic  a stripped shared library with Ubuntu's flags, which binds its own functions
#   static    the runtime inside its executable, as a plain ./configure makes it
set -euo pipefail
# shellcheck source=../debian_source.bash
source "$(dirname "$0")/../debian_source.bash"
readonly NAME=$1 PREFIX=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# What Ubuntu 24.04's dpkg-buildflags gives, less the debug info, which a package is stripped of.
readonly UBUNTU_CFLAGS="-O2 -flto=auto -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer \
-fstack-protector-strong -fstack-clash-protection -fcf-protection"
readonly UBUNTU_LDFLAGS="-Wl,-Bsymbolic-functions -flto=auto -Wl,-z,relro -Wl,-z,now -s"

build_ruby() {
    enter_source ruby3.1 "$work"
    # Debian's source leaves these two out.
    cp /usr/share/misc/config.{guess,sub} tool/
    # Each of its extensions' probes would link the static library, which takes a minute with LTO.
    # shellcheck disable=SC2016 # the variables are Ruby's
    [[ $NAME == *-static ]] || sed -i 's/? $LIBRUBYARG_STATIC :/? $LIBRUBYARG_SHARED :/' lib/mkmf.rb
    autoconf
    ./configure --prefix="$PREFIX" --disable-install-doc debugflags= \
        --with-out-ext=bigdecimal,date,fiddle,nkf,openssl,ripper,socket "$@"
    make -j "$(nproc)"
    make install
}

build_r() {
    enter_source r-base "$work"
    ./configure --prefix="$PREFIX" --without-{recommended-packages,x,tcltk,cairo,readline} \
        --disable-{java,nls} --with-{blas,lapack} "$@"
    make -j "$(nproc)"
    make install
}

case $NAME in
ruby-symbolic)
    build_ruby --enable-shared optflags=-O2 CFLAGS="$UBUNTU_CFLAGS" LDFLAGS="$UBUNTU_LDFLAGS" ;;
ruby-static) build_ruby ;;
r-symbolic) build_r --enable-R-shlib CFLAGS="$UBUNTU_CFLAGS" LDFLAGS="$UBUNTU_LDFLAGS" ;;
r-static) build_r CFLAGS=-O2 ;;
*)
    echo "There is no runtime named '$NAME' to rebuild." >&2
    exit 2
    ;;
esac
