/* Reads one list of the GDB JIT interface, with or without Android's seqlocks. The JIT changes it
 * at any time, so all of it is read through space_copy, and an entry is checked again at every
 * use. */
#pragma once

#include "unwind/base/range_map.h"
#include "unwind/modules/elf_tables.h"

struct jit_entry {
    uint32_t origin; /* numbers it in this process */
    struct elf_tables tables;

    struct range home; /* the first byte of the JIT's own entry */

    /* These tell the entry from a later one that the JIT puts at the same address. */
    uintptr_t image_address;
    uint32_t seqlock;
    uint64_t image_hash;

    uint64_t last_scan;      /* the number of the last one that met it */
    bool hides_another;      /* its code has replaced an older entry's in the list's map */
    struct code_range *code; /* its ranges in that map */
};

/* Set `descriptor`, and zero the rest. */
struct jit_list {
    uintptr_t descriptor;
    bool has_seqlocks;
    struct range_map entries, code; /* both lead to entries: by `home`, and by what they cover */
    size_t count, count_after_sweep;
    uint64_t scans;
    uint64_t swept_state;     /* a hash of the descriptor at the last whole scan */
    bool knows_older_entries; /* so a scan can stop at the first known one */
    bool has_hidden_code;     /* an entry is gone whose code overlapped another's */
};

/* The registered entry that describes `address` now, or null. It is valid until the next call. */
struct jit_entry *jit_list_find(struct jit_list *list, uintptr_t address);

/* Forgets every entry. */
void jit_list_clear(struct jit_list *list);
