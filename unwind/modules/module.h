/* The ELF files that the loader has mapped. A record describes one file at one address. It never
 * changes and is never freed, so it outlives dlclose. Everything here is async-signal-safe. */
#pragma once

#include "unwind/elf/file_identity.h"

#include <elf.h>
#include <stackshake/unwind.h>
#include <stdbool.h>

/* A rule has 16 bits for a module's index. An `origin` from here on numbers a JIT entry. */
enum {
    MODULE_LIMIT = 1 << 16
};

/* Bytes in memory whose hash shows that a module has not been replaced by another. */
struct module_proof {
    uintptr_t start;
    size_t size;
    uint64_t hash;
};

struct module {
    uint32_t index;    /* counts from 1 in this process; a frame's `origin` */
    uint64_t identity; /* hash of the build id, else of the read-only segments */
    uintptr_t bias;    /* a pc minus this is the address in the ELF file: a frame's offset */
    uintptr_t start, end;
    const char *path; /* absolute where that is known; "[vdso]" for the vDSO */
    struct file_identity file;
    Elf64_Phdr *segments;
    size_t segment_count;
    bool permanent; /* loaded at start-up, so it cannot be unloaded */
    bool is_program;
    /* The first lies in the first page, and vouches for the second. */
    struct module_proof proofs[2];
};

/* Whether the module is still loaded. It takes no lock, and compares the module's contents only
 * once after each dlopen or dlclose. */
bool module_is_loaded(const struct module *module);

/* An address inside the instruction that a frame is executing. */
static inline uintptr_t frame_address(const struct shake_frame *frame)
{
    return frame->pc - !(frame->flags & SHAKE_FRAME_EXACT_PC);
}
