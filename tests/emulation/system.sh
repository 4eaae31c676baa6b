#!/usr/bin/env bash
# Boots Debian's arm64 kernel on the arm64 root, runs a command there, and exits with its status.
# The command's two outputs arrive as one, and it has no input, no network, and a /tmp of its own.
# With QEMU_COUNTS=1 it has one processor, and its clock counts instructions as nanoseconds.
set -euo pipefail

if ((!$#)); then
    echo "usage: [SUITE=trixie] [KERNEL=trixie-arm64-16k] [SHARE=FOLDER:...] [QEMU_CPU=...]" \
        "$0 COMMAND..." >&2
    exit 2
fi
source "$(dirname "$0")/arm64_root.bash"
in_own_namespaces "$@"
: "${KERNEL:=$SUITE-arm64}"
readonly BOOT=$ROOTS/kernel-$KERNEL

# Keeps only the kernel, and the files with which init.sh mounts the root.
# shellcheck disable=SC2317 # make_once calls it
unpack_kernel() {
    local all=$BOOT/all files=$BOOT/initramfs module version order=10
    mkdir -p "$files"/{bin,modules}
    extract_debian "${KERNEL%%-*}" arm64 "busybox-static,linux-image-${KERNEL#*-}" "$all"
    mv "$all"/boot/vmlinuz-* "$BOOT/vmlinuz"
    mv "$all/bin/busybox" "$files/bin"
    version=$(ls "$all/lib/modules")
    depmod --basedir "$all" "$version"
    for module in $(modprobe --dirname "$all" --set-version "$version" --show-depends \
        --all virtio_mmio 9pnet_virtio 9p | awk '$1 == "insmod" && !seen[$2]++ { print $2 }'); do
        xz --decompress --stdout --force "$module" >"$files/modules/$order.ko"
        order=$((order + 1))
    done
    rm -r "$all"
}

# Prints the files that init.sh finds, as an archive.
pack_initramfs() {
    cp -r "$BOOT/initramfs" "$exchange"
    cd "$exchange/initramfs"
    cp "$SOURCE/tests/emulation/init.sh" init
    printf '%s\n' "$exchange" "${shared[@]}" >shared
    find . | cpio --quiet --create --format=newc
}

prepare_root
make_once "$BOOT" unpack_kernel
exchange=$(mktemp -d)
trap 'rm -rf "$exchange"' EXIT
(pack_initramfs) >"$exchange/initrd"
command=(env -i PATH=/usr/sbin:/usr/bin EMULATOR=qemu-system "${environment[@]}" "$@")
echo "cd ${PWD@Q} && exec ${command[*]@Q}" >"$exchange/command"
share "$exchange" "${shared[@]}"

# Self-tests and defences against real processors' faults only make the kernel slow here.
qemu-system-aarch64 -machine virt,gic-version=3 -cpu "${QEMU_CPU:-$CPU}" -smp 2 -m 4G \
    -nodefaults -display none -no-reboot -serial stdio \
    -fsdev "local,id=root,path=${ROOT//,/,,},security_model=passthrough,multidevs=remap" \
    -device virtio-9p-device,fsdev=root,mount_tag=root \
    ${QEMU_COUNTS:+-smp 1 -icount shift=0} -kernel "$BOOT/vmlinuz" -initrd "$exchange/initrd" \
    -append "loglevel=1 panic=-1 cryptomgr.notests mitigations=off init_on_alloc=0" </dev/null

if [[ ! -s $exchange/status ]]; then
    echo "The emulated system stopped before the command ended." >&2
    exit 125
fi
exit "$(<"$exchange/status")"
