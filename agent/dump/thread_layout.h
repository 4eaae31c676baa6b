/* How glibc lays out a thread on each processor, and how the kernel starts one. */
#pragma once

#include "bare_thread.h"

enum {
    /* Holds glibc's thread descriptor. */
    DESCRIPTOR_BYTES = 8 << 10,
};

/* Compares what thread_layout_forge makes with the calling thread, which libc has made. */
bool thread_layout_holds(size_t tls_bytes);

/* Lays out `tls_bytes` of TLS and a descriptor in zeroed pages, and returns the thread pointer. */
void *thread_layout_forge(char *pages, size_t tls_bytes);

/* Returns the new thread's id, or -errno. The thread ends when `function` returns. */
long thread_layout_clone(long flags, struct bare_thread *thread, void (*function)(void));
