#!/usr/bin/env bash
# Runs `./dev demo` and `./dev test` twice, from a fresh clone of HEAD in a root that debootstrap
# made. The root is kept, with the packages that ./dev installed; delete its folder to start again.
# With a COMMAND, the last clone and its build are kept, moved to HEAD, and only that command runs.
set -euo pipefail

if ((!$#)); then
    echo "usage: $0 SUITE [COMMAND...]" >&2
    exit 2
fi
: "${SOURCE:=$(cd "$(dirname "$0")/../.." && pwd)}"
: "${XDG_CACHE_HOME:=$HOME/.cache}"
readonly SUITE=$1 ROOT=$XDG_CACHE_HOME/stackshake/matrix/root-$1 CLONE=/src/stackshake
shift

# Every mount is made in a namespace that ends with this script, as does every process.
if [[ ! -v IN_OWN_NAMESPACES ]]; then
    as_root=()
    ((EUID == 0)) || as_root=(sudo)
    exec "${as_root[@]}" env IN_OWN_NAMESPACES=1 "SOURCE=$SOURCE" "XDG_CACHE_HOME=$XDG_CACHE_HOME" \
        unshare --mount --pid --kill-child --mount-proc bash "$0" "$SUITE" "$@"
fi

# Without a mirror of Debian in apt's configuration, debootstrap takes its own default.
bootstrap() {
    local mirror
    # shellcheck disable=SC2016 # apt's own syntax
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    rm -rf --one-file-system "$ROOT"
    mkdir -p "$ROOT"
    debootstrap --variant=minbase --force-check-gpg --include=git "$SUITE" "$ROOT" \
        ${mirror:+"$mirror"}
    printf '#!/bin/sh\nexit 101\n' >"$ROOT/usr/sbin/policy-rc.d" # packages start no services
    chmod +x "$ROOT/usr/sbin/policy-rc.d"
    touch "$ROOT/.installed" # last, so that a root which was cut short is made again
}

# The kernel refuses user namespaces after chroot, and some tests need them.
enter() {
    cp --remove-destination /etc/{hosts,resolv.conf} "$ROOT/etc"
    apt-config dump Acquire | sed -nE '/Proxy|Check-(Date|Valid-Until)/Ip' \
        >"$ROOT/etc/apt/apt.conf.d/50host"
    mount --bind "$ROOT" "$ROOT"
    mount -t proc proc "$ROOT/proc"
    mount --rbind /sys "$ROOT/sys"
    mount --rbind /dev "$ROOT/dev"
    cd "$ROOT"
    pivot_root . mnt
    umount --lazy /mnt
    cd "$CLONE"
}

# The project's folder may be another user's, and a shallow clone.
check_out() {
    git -c init.defaultBranch=main init --quiet "$ROOT$CLONE"
    git -C "$ROOT$CLONE" fetch --quiet --update-shallow \
        --upload-pack="git -c 'safe.directory=*' upload-pack" "$SOURCE" HEAD
    git -C "$ROOT$CLONE" reset --quiet --hard FETCH_HEAD
}

run() {
    echo "== $SUITE: $*"
    env -i HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin "$@"
}

[[ -f $ROOT/.installed ]] || bootstrap
(($#)) || rm -rf "$ROOT$CLONE"
check_out
enter
if (($#)); then
    run "$@"
else
    for _ in 1 2; do
        run ./dev demo
        run ./dev test
    done
fi
