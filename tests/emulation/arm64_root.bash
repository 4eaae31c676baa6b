# shellcheck shell=bash
# The arm64 Debian root that both emulators run, and what a command finds there.
#
# Building under emulation would take hours. So the root is lent this machine's builds of the same
# suite's compiler and build tools. They are first on PATH under qemu-user. All else is arm64.
KEPT_VARIABLES='SUITE|KERNEL|SHARE|GEMS|PACKAGES|(CCACHE|QEMU|STACKSHAKE|TEST|TIME)_[A-Z_]+'
source "$(dirname "${BASH_SOURCE[0]}")/../debian_root.bash"

: "${SUITE:=bookworm}"
readonly ROOT=$ROOTS/root-$SUITE-arm64 HOST=/opt/host FORMATS=/proc/sys/fs/binfmt_misc
readonly LENT_PACKAGES=apt,ccache,cmake,dpkg,g++-aarch64-linux-gnu,jq,ninja-build
readonly LENT_TOOLS=(apt-cache apt-get ccache cmake ctest dpkg-deb jq ninja tar)
readonly CROSS_TOOLS=(addr2line ar as g++ gcc ld ld.bfd nm objcopy objdump ranlib readelf strip)
# qemu's own cipher for pointer authentication is many times faster than the architecture's.
readonly CPU=max,pauth-impdef=on,sve=off,sme=off

# Debian's package does this by itself only where systemd runs. The kernel forgets the emulator when
# the last mount of $FORMATS goes.
register_emulator() {
    [[ -e $FORMATS/register ]] || mount -t binfmt_misc binfmt_misc $FORMATS
    [[ -e $FORMATS/qemu-aarch64 ]] || cat /usr/lib/binfmt.d/qemu-aarch64.conf >$FORMATS/register ||
        [[ -e $FORMATS/qemu-aarch64 ]] # another run was quicker
}

lend_tools() {
    local host=$ROOT$HOST tool
    extract_debian "$SUITE" "$(dpkg --print-architecture)" $LENT_PACKAGES "$host"
    # The compiler takes libc from the root, and not from the copy that it comes with.
    find "$host/usr/aarch64-linux-gnu/include" -mindepth 1 -maxdepth 1 ! -name c++ -exec rm -r {} +
    rm -r "$host/usr/aarch64-linux-gnu/lib"
    ln -s /usr/lib/aarch64-linux-gnu "$host/usr/aarch64-linux-gnu/lib"
    ln -s $HOST/lib64 "$ROOT"
    ln -s $HOST/usr/lib/x86_64-linux-gnu "$ROOT/usr/lib"

    mkdir "$host/lent"
    ln -s "${LENT_TOOLS[@]/#/../usr/bin/}" "$host/lent"
    for tool in "${CROSS_TOOLS[@]}"; do
        ln -s "../usr/bin/aarch64-linux-gnu-$tool" "$host/lent/$tool"
        ln -s "$tool" "$host/lent/aarch64-linux-gnu-$tool" # as OCaml calls them
    done
    for tool in ld.lld ld.mold; do # the cross compiler looks for the root's linkers by these names
        ln -s /usr/bin/$tool "$host/lent/aarch64-linux-gnu-$tool"
    done
    ln -s gcc "$host/lent/cc"
    ln -s g++ "$host/lent/c++"
    cat >"$ROOT/etc/apt/apt.conf.d/60lent" <<END
APT::Architecture "arm64";
APT::Architectures { "arm64"; };
Dir::Bin::Methods "$HOST/usr/lib/apt/methods";
DPkg::Path "$HOST/lent:/usr/sbin:/usr/bin";
END
}

bootstrap() {
    QEMU_CPU=$CPU unpack_debian "$SUITE" "$ROOT" --variant=apt --arch=arm64 --include=mount \
        --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/'{doc,locale}'/*'
    start_no_services
    lend_tools
}

# Sets `shared`, the folders that the root has at their own paths, and the command's `environment`.
prepare_root() {
    register_emulator
    make_once "$ROOT" bootstrap

    local corpus build=build-arm64
    IFS=: read -ra shared <<<"$SOURCE${SHARE:+:$SHARE}"
    corpus=$(realpath -m "${STACKSHAKE_CORPUS:-$SOURCE/../shared/corpus}")
    [[ ! -d $corpus ]] || shared+=("$corpus")

    [[ $SUITE == bookworm ]] || build+=-$SUITE
    mapfile -d '' environment < <(kept_variables)
    environment=(HOME=/root LANG=C.UTF-8 "SOURCE=$SOURCE" "BUILD=$SOURCE/$build"
        TIME_SCALE=10 "QEMU_CPU=$CPU" "${environment[@]}")
}
