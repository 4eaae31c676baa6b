# shellcheck shell=bash
# Makes and enters a Debian system in a folder. The includer sets SUITE, and ROOT under $ROOTS.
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

# unpack_debian MMDEBSTRAP_OPTION... FOLDER. Without a mirror of Debian in apt's configuration,
# mmdebstrap takes its own default.
unpack_debian() {
    local mirror
    # shellcheck disable=SC2016 # apt's own syntax
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    mmdebstrap --quiet --aptopt="$(host_apt_options)" "${@:1:$#-1}" "$SUITE" "${@: -1}" \
        ${mirror:+"$mirror"}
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

# enter FOLDER [SHARED_FOLDER...]: each shared folder appears at its own path.
# The kernel refuses user namespaces after chroot, and some tests need them.
enter() {
    local shared file
    host_apt_options >"$ROOT/etc/apt/apt.conf.d/50host"
    mount --bind "$ROOT" "$ROOT"
    mount -t proc proc "$ROOT/proc"
    for file in /etc/{hosts,resolv.conf}; do
        [[ -f $ROOT$file ]] || touch "$ROOT$file"
        mount --bind "$file" "$ROOT$file"
    done
    for shared in /sys /dev "${@:2}"; do
        mkdir -p "$ROOT$shared"
        mount --rbind "$shared" "$ROOT$shared"
    done
    cd "$ROOT" || return
    pivot_root . mnt
    umount --lazy /mnt
    cd "$1" || return
}
