# shellcheck shell=bash disable=SC2153
# Makes and enters a Debian system in a folder. The includer sets ROOT, under $ROOTS.
: "${SOURCE:=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)}"
: "${XDG_CACHE_HOME:=$HOME/.cache}"
# shellcheck disable=SC2034 # for the includer
readonly ROOTS=$XDG_CACHE_HOME/stackshake/matrix

# in_own_namespaces ARG...: starts the script again as root, so that its mounts and processes end
# with it. The variables whose names match $KEPT_VARIABLES survive sudo.
in_own_namespaces() {
    [[ ! -v IN_OWN_NAMESPACES ]] || return 0
    local as_root=() kept
    ((EUID == 0)) || as_root=(sudo)
    mapfile -d '' kept < <(kept_variables)
    exec "${as_root[@]}" env IN_OWN_NAMESPACES=1 "SOURCE=$SOURCE" "XDG_CACHE_HOME=$XDG_CACHE_HOME" \
        "${kept[@]}" unshare --mount --pid --kill-child --mount-proc bash "$0" "$@"
}

kept_variables() {
    env -0 | grep -Ez "^(${KEPT_VARIABLES:-})=" || true
}

# make_once FOLDER COMMAND...: the command fills the folder. The stamp is written last, so that a
# folder which was cut short is made again.
make_once() {
    mkdir -p "$ROOTS"
    {
        flock 9
        [[ ! -f $1/.installed ]] || return 0
        echo "Making $1" >&2
        rm -rf --one-file-system "$1"
        "${@:2}"
        touch "$1/.installed"
    } 9>"$1.lock"
}

# unpack_debian SUITE FOLDER MMDEBSTRAP_OPTION...: without a mirror of Debian in apt's configuration,
# mmdebstrap takes its own default.
unpack_debian() {
    local mirror
    # shellcheck disable=SC2016 # apt's own syntax
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    mmdebstrap --quiet --skip=check/qemu --aptopt="$(host_apt_options)" "${@:3}" "$1" "$2" \
        ${mirror:+"$mirror"}
}

# extract_debian SUITE ARCHITECTURE PACKAGE,... FOLDER: the files of those packages and of all that
# they depend on. No script of theirs is run.
extract_debian() {
    # shellcheck disable=SC2016 # the hook's argument
    unpack_debian "$1" "$4" --variant=extract --arch="$2" --include="$3" --setup-hook='cd "$1" &&
        mkdir -p usr/bin usr/sbin usr/lib usr/lib64 && ln -s usr/bin usr/sbin usr/lib usr/lib64 .'
}

host_apt_options() {
    apt-config dump Acquire | sed -nE '/Proxy|Check-(Date|Valid-Until)/Ip'
    echo 'Acquire::Languages "none";'
}

# start_no_services: keeps packages from starting their daemons in the root.
start_no_services() {
    printf '#!/bin/sh\nexit 101\n' >"$ROOT/usr/sbin/policy-rc.d"
    chmod +x "$ROOT/usr/sbin/policy-rc.d"
}

# share FOLDER...: each appears in the root at its own path.
share() {
    local folder
    for folder; do
        mkdir -p "$ROOT$folder"
        mount --rbind "$folder" "$ROOT$folder"
    done
}

# enter FOLDER [SHARED_FOLDER...]
# The kernel refuses user namespaces after chroot, and some tests need them.
enter() {
    local file
    host_apt_options >"$ROOT/etc/apt/apt.conf.d/50host"
    mount --bind "$ROOT" "$ROOT"
    mount -t proc proc "$ROOT/proc"
    for file in /etc/{hosts,resolv.conf}; do
        [[ -f $ROOT$file ]] || touch "$ROOT$file"
        mount --bind "$file" "$ROOT$file"
    done
    share /sys /dev "${@:2}"
    cd "$ROOT" || return
    pivot_root . mnt
    umount --lazy /mnt
    cd "$1" || return
}
