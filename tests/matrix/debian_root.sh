#!/usr/bin/env bash
# Runs `./dev demo` and `./dev test` twice, from a fresh clone of HEAD in a minimal Debian
# root. The root is kept, with the packages that ./dev installed; delete its folder to start again.
# With a COMMAND, the last clone and its build are kept, moved to HEAD, and only that command runs.
set -euo pipefail

if ((!$#)); then
    echo "usage: $0 SUITE [COMMAND...]" >&2
    exit 2
fi
source "$(dirname "$0")/../debian_root.bash"
in_own_namespaces "$@"
readonly SUITE=$1 ROOT=$ROOTS/root-$1 CLONE=/src/stackshake
shift

bootstrap() {
    unpack_debian "$SUITE" "$ROOT" --variant=minbase --include=git
    start_no_services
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

make_once "$ROOT" bootstrap
(($#)) || rm -rf "$ROOT$CLONE"
check_out
enter $CLONE
if (($#)); then
    run "$@"
else
    for _ in 1 2; do
        run ./dev demo
        run ./dev test
    done
fi
