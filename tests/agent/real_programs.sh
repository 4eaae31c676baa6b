#!/usr/bin/env bash
# Real programs give their usual output under `stackshake sites`, with either allocator, and the
# stacks of real JITs pass through their generated code.
# shellcheck source=../check.sh
source "$SOURCE/tests/check.sh"

PATH=$BUILD/bin:/usr/bin:$PATH # the distribution's programs, not a version manager's wrappers

need() { command -v "$1" >/dev/null || skip "$1 is not installed"; }

expect_usual_output() {
    local allocator jemalloc
    need "$1"
    jemalloc=$(gcc -print-file-name=libjemalloc.so.2)
    [[ -f $jemalloc ]] || skip "jemalloc is not installed"
    "$@" >usual
    [[ -s usual ]] || fail "$1 printed nothing"
    for allocator in "" "$jemalloc"; do
        LD_PRELOAD=$allocator expect_exit 0 stackshake sites -o results.json -- "$@"
        cmp usual out
        expect_json results.json '.allocations > 0 and any(.sites[]; .end == "complete")'
    done
}

# The stacks of the sites whose allocations all have 4242 bytes, as "KIND:FUNCTION:LINE ... END".
marked_stacks() {
    jq -r '.frames as $frames | .sites[] | select(.bytes == .hits * 4242)
           | [($frames[.stack[]] | "\(.kind):\(.function // "?"):\(.line // 0)"), .end]
           | join(" ")' results.json
}

test_python() {
    PYTHONMALLOC=malloc expect_usual_output python3 -c '
import threading, zlib
thread = threading.Thread(target=lambda: print(zlib.crc32(repr(list(range(999))).encode())))
thread.start()'
}

test_ruby() {
    expect_usual_output ruby --disable-gems -e 'puts Thread.new { (1..99).lazy.map(&:to_s).next }.value'
}

test_node() {
    expect_usual_output node -e 'setTimeout(() => console.log(JSON.stringify([1, 2].map(String))))'
}

test_java() {
    need javac
    echo 'class Hello { public static void main(String[] arguments) throws Exception {
              Thread thread = new Thread() { public void run() { System.out.println("hello"); } };
              thread.start(); System.gc(); } }' >Hello.java
    javac Hello.java
    expect_usual_output java Hello
}

test_git() {
    need git
    git init -q .
    seq 1000 >numbers
    git add numbers
    expect_usual_output git diff --cached --stat
}

test_gcc() {
    echo 'int square(int n) { return n * n; }' >square.c
    expect_usual_output gcc -O1 -S -o - square.c
}

test_bash() {
    # shellcheck disable=SC2016 # for the inner shell to expand
    expect_usual_output bash -c 'for i in 1 2 3; do echo "$(seq $i | tr -d "\n")"; done'
}

test_go_with_cgo() {
    need go
    cat >main.go <<'END'
package main

// #include <stdlib.h>
// void *from_c(void) { void *volatile block = malloc(4242); return block; }
// // Only a stack without Go's frames can be complete.
// __attribute__((constructor)) static void before_go(void) { void *volatile block = malloc(1); }
import "C"
import "os"

func main() {
	done := make(chan bool)
	go func() { done <- C.from_c() != nil }()
	if <-done {
		os.Stdout.WriteString("allocated\n")
	}
}
END
    GOCACHE=$BUILD/go-cache GOPROXY=off go build -o program main.go
    expect_usual_output ./program
    marked_stacks >stacks
    expect_match stacks '^native:from_c:.* native:runtime.asmcgocall[^ ]* stack-switch$'
    # Go also calls C to start its threads. No stack may go on past the switch.
    # shellcheck disable=SC2016 # jq expands it
    expect_json results.json '.frames as $frames | all(.sites[];
        all($frames[.stack[:-1][]]; .function // "" | startswith("runtime.asmcgocall") | not)
        and .end != "bad-return")'
}

check_lli() {
    need lli
    cat >generated.c <<'END'
void *malloc(unsigned long);
void *volatile block;
void inner(void) { block = malloc(4242); }
void outer(void) { inner(); }
int main(void) { outer(); return 0; }
END
    clang -g -fomit-frame-pointer -S -emit-llvm generated.c
    LLVM_DISABLE_SYMBOLIZATION=1 lli "$@" generated.ll 2>plain || skip_under qemu "lli $* fails by itself"
    expect_exit 0 stackshake sites -o results.json -- lli "$@" generated.ll
    marked_stacks >stacks
    expect_match stacks '^jit:inner:3 jit:outer:4 jit:main:5 .*native:_start:0 complete$'
}

test_stack_passes_through_lli_mcjit() { check_lli --jit-kind=mcjit; }
test_stack_passes_through_lli_orc() { check_lli --jit-kind=orc; }

test_stack_passes_through_node() {
    need node
    cat >hot.js <<'END'
function inner(size) { return Buffer.allocUnsafeSlow(size).length; }
function outer(size) { return inner(size) + 1; }
for (let i = 0; i < 20000; i++) outer(0);
outer(4242);
console.log(process.pid);
END
    expect_exit 0 stackshake sites -o results.json -- \
        node --perf-basic-prof --no-opt --always-sparkplug hot.js
    rm -f "/tmp/perf-$(<out).map"
    marked_stacks >stacks
    expect_match stacks 'jit:[^ ]*inner .*jit:[^ ]*outer .*native:node::Start.* complete$'
}

run_tests "$@"
