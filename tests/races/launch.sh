# shellcheck shell=bash
# usage: launch.sh PROGRAM
# Runs a cmocka program that is built with ThreadSanitizer, or says why that cannot start here.
# shellcheck source=../check.sh
source "$SOURCE/tests/check.sh"

give_up() {
    echo "skipped ${program##*/}: $1"
    exit $SKIPPED
}

readonly program=$1
[[ $EMULATOR != qemu-user ]] ||
    give_up "under qemu-user, ThreadSanitizer does not know the layout of the address space"

# Its runtime expects less randomness in addresses than some kernels give. Not every container lets
# a process turn that off.
launcher=(setarch -R)
"${launcher[@]}" true 2>/dev/null || launcher=()
output=$(TSAN_OPTIONS=halt_on_error=1 "${launcher[@]}" "$program" 2>&1)
status=$?
[[ $output != 'FATAL: ThreadSanitizer: unexpected memory mapping'* ]] ||
    give_up "ThreadSanitizer cannot start with this kernel's random addresses, and setarch -R is refused"
echo "$output"
exit $status
