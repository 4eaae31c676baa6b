#!/usr/bin/env bash
# Runs a command in an arm64 Debian root, whose programs run under qemu-user. The project's folder,
# /tmp, the corpus and the folders in SHARE (as in PATH) are there at their own paths.
#
# Building under emulation would take hours. So the root is lent this machine's builds of the same
# suite's compiler and build tools, which are first on PATH. Everything else is arm64.
set -euo pipefail

if ((!$#)); then
    echo "usage: [SUITE=trixie] [SHARE=FOLDER:...] [QEMU_CPU=...] $0 COMMAND..." >&2
    exit 2
fi
KEPT_VARIABLES='SUITE|SHARE|GEMS|PACKAGES|(CCACHE|QEMU|STACKSHAKE|TEST|TIME)_[A-Z_]+'
source "$(dirname "$0")/../debian_root.bash"
in_own_namespaces "$@"

: "${SUITE:=bookworm}"
readonly ROOT=$ROOTS/root-$SUITE-arm64 HOST=/opt/host
readonly LENT_PACKAGES=apt,ccache,cmake,dpkg,g++-aarch64-linux-gnu,jq,ninja-build
readonly LENT_TOOLS=(apt-cache apt-get ccache cmake ctest dpkg-deb jq ninja tar)
readonly CROSS_TOOLS=(addr2line ar as g++ gcc ld ld.bfd nm objcopy objdump ranlib readelf strip)
# qemu's own cipher for pointer authentication is many times faster than the architecture's.
readonly CPU=max,pauth-impdef=on,sve=off,sme=off

# Debian's package does this by itself only where systemd runs.
register_emulator() {
    local formats=/proc/sys/fs/binfmt_misc
    [[ -e $formats/register ]] || mount -t binfmt_misc binfmt_misc $formats
    [[ -e $formats/qemu-aarch64 ]] || cat /usr/lib/binfmt.d/qemu-aarch64.conf >$formats/register
}

lend_tools() {
    local host=$ROOT$HOST tool
    # shellcheck disable=SC2016 # the hook's argument
    unpack_debian --variant=extract --include=$LENT_PACKAGES \
        --setup-hook='mkdir -p "$1"/usr/bin "$1"/usr/lib "$1"/usr/lib64 &&
            ln -s usr/bin usr/lib usr/lib64 "$1"' "$host"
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
    echo "Making $ROOT" >&2
    rm -rf --one-file-system "$ROOT"
    QEMU_CPU=$CPU unpack_debian --variant=apt --arch=arm64 --skip=check/qemu \
        --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/'{doc,locale}'/*' "$ROOT"
    start_no_services
    lend_tools
    touch "$ROOT/.installed" # last, so that a root which was cut short is made again
}

register_emulator
mkdir -p "$ROOTS"
{ flock 9 && { [[ -f $ROOT/.installed ]] || bootstrap; }; } 9>"$ROOT.lock"

build=build-arm64
[[ $SUITE == bookworm ]] || build+=-$SUITE
mapfile -d '' kept < <(kept_variables)
IFS=: read -ra shared <<<"${SHARE:-}"
corpus=$(realpath -m "${STACKSHAKE_CORPUS:-$SOURCE/../shared/corpus}")
[[ ! -d $corpus ]] || shared+=("$corpus")

enter "$PWD" /tmp "$SOURCE" "${shared[@]}"
# LeakSanitizer stops threads with ptrace, which qemu-user lacks.
env -i HOME=/root LANG=C.UTF-8 PATH=$HOST/lent:/usr/sbin:/usr/bin "SOURCE=$SOURCE" \
    "BUILD=$SOURCE/$build" "EMULATED_BUILD=$build" EMULATOR=qemu-user TIME_SCALE=10 QEMU_CPU=$CPU \
    ASAN_OPTIONS=detect_leaks=0 "${kept[@]}" "$@"
