/* The ELF files that the loader has mapped. A record describes one file at one address. It never
 * changes and is never freed, so it outlives dlclose. Everything here is async-signal-safe. */
#pragma once

#include <stackshake/unwind.h>
#include <stdbool.h>

/* Longer ones are cut to this many bytes. */
enum {
    BUILD_ID_MAX = 32
};

/* What tells a module's file from any other, also from outside the process. */
struct file_identity {
    uint8_t build_id[BUILD_ID_MAX];
    uint32_t build_id_size; /* 0 if it has none; then the inode decides */
    uint64_t inode;         /* 0 if unknown */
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
    bool permanent; /* loaded at start-up, so it cannot be unloaded */
    bool is_program;
    /* The first lies in the first page, and vouches for the second. */
    struct module_proof proofs[2];
};

/* The module that a captured frame ran in, or null for generated code. */
const struct module *module_of_frame(const struct shake_frame *frame);

/* The module that is loaded at `address` now, or null. */
const struct module *module_at(uintptr_t address);

/* Whether the module is still loaded. It takes no lock, and compares the module's contents only
 * once after each dlopen or dlclose. */
bool module_is_loaded(const struct module *module);

/* Opens the very file that is mapped, even a deleted one or a memfd where the kernel allows it.
 * Returns a descriptor that the caller closes, or a negative number. */
int module_open(const struct module *module);
