/* Private, indexed copies of published DEX files, so that naming never reads memory that a VM may
 * unmap. All threads share them. Lock-free and async-signal-safe. */
#pragma once

#include "runtime/dex/file/dex_file.h"

struct dex_copy;

struct dex_position {
    const struct shake_dex *dex;
    const struct shake_dex_method *method;
    uint32_t pc;
};

/* Finds the position at an address in a published file. `*held` is null at first, and keeps the
 * result alive until the next call. A run of addresses in one file makes no system call. */
bool dex_copies_find(struct dex_copy **held, uintptr_t address, struct dex_position *position);

/* Accepts null. */
void dex_copy_release(struct dex_copy *held);
