#!/bin/busybox sh
# shellcheck shell=dash
# The first process of the emulated system. /shared lists the folders that it shares with the
# machine outside. The first of them holds the command, and receives its status.
set -e
/bin/busybox --install -s /bin
for module in /modules/*; do insmod "$module"; done

mkdir -p /outside /system /proc
mount -t proc proc /proc
mount -t devtmpfs devtmpfs /dev
mount -t 9p -o trans=virtio,version=9p2000.L,cache=loose,msize=512000 root /outside
mount --bind /outside /system
cd /system
mount -t proc proc proc
mount -t sysfs sysfs sys
mount -t devtmpfs devtmpfs dev
mkdir dev/pts dev/shm
mount -t devpts devpts dev/pts
for folder in dev/shm run tmp; do mount -t tmpfs tmpfs $folder; done
ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin
ln -s fd/1 dev/stdout
ln -s fd/2 dev/stderr
while read -r folder; do
    mkdir -p ".$folder"
    mount --bind "/outside$folder" ".$folder"
done </shared
read -r exchange </shared
ip link set lo up
hostname localhost

# The command writes to a pipe, so that it sees no terminal.
stty -opost
mkfifo /output
cat /output &
printer=$!
status=0
# As on any system, its root is that of the mount namespace. After chroot, it could make no other.
# shellcheck disable=SC2016 # for the inner shell
unshare -m sh -c 'mount --move . / && exec chroot . /bin/bash "$1"' sh "$exchange/command" \
    <dev/null >/output 2>&1 || status=$?
echo $status >".$exchange/status"
for process in /proc/[0-9]*; do # what the command left running may hold the pipe open
    [ "$process" = /proc/$printer ] || kill -KILL "${process#/proc/}" 2>/dev/null || true
done
wait $printer
sync
echo 0 >/proc/sys/kernel/printk
reboot -f
