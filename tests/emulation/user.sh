#!/usr/bin/env bash
# Runs a command in the arm64 root under qemu-user. It has this machine's kernel and /tmp.
set -euo pipefail

if ((!$#)); then
    echo "usage: [SUITE=trixie] [SHARE=FOLDER:...] [QEMU_CPU=...] $0 COMMAND..." >&2
    exit 2
fi
source "$(dirname "$0")/arm64_root.bash"
in_own_namespaces "$@"
prepare_root
enter "$PWD" /tmp $FORMATS "${shared[@]}"
# LeakSanitizer stops threads with ptrace, which qemu-user lacks.
env -i PATH=$HOST/lent:/usr/sbin:/usr/bin EMULATOR=qemu-user ASAN_OPTIONS=detect_leaks=0 \
    "${environment[@]}" "$@"
