/* Blocks of memory that belong to one thread each. A thread can allocate after its last destructor
 * has run, so none is used: a block is taken back once its owner's TLS is gone. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Declares a thread-local variable whose use never enters the loader. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* Define one statically, with only `block_size` set. */
struct thread_blocks {
    size_t block_size;
    struct thread_block *_Atomic first;
    struct thread_block *_Atomic next_to_check;
    struct thread_block *_Atomic spare;
};

/* A thread's hold on its block. Declare it THREAD_LOCAL. */
struct thread_claim {
    void *block;
    uint32_t ticket;
};

/* Sets claim->block to 64-byte-aligned memory and returns it, or returns null. A block that had an
 * earlier owner keeps its contents; a new one is zero. Lock-free and async-signal-safe. */
void *thread_blocks_claim(struct thread_blocks *blocks, struct thread_claim *claim);
