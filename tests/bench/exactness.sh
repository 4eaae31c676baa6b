#!/usr/bin/env bash
# Makes CAPTURES (10^9) captures in random call trees, and fails if a stack or an id is wrong. The
# program's functions note their own return addresses, so no other unwinder is trusted. For real
# programs, unwind.sh compares with libunwind.
set -euo pipefail

seed=${SEED:-$RANDOM}
status=0
result=$("$BUILD/tests/bench/unwind/random_trees" "${CAPTURES:-1000000000}" "$seed") || status=$?
echo "seed $seed: ${result% *} captures, ${result#* } wrong"
exit $status
