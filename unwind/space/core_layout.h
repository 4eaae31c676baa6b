/* Parses a core file, as the kernel and gdb's gcore write it. It opens no other file. */
#pragma once

#include "maps.h"
#include "thread_view.h"
#include "unwind/base/cursor.h"

#include <sys/procfs.h>

/* A mapping of the process, and as much of its start as the writer chose to keep. */
struct core_segment {
    uintptr_t start, end;
    bool is_executable;
    uint64_t promised_bytes;
    struct cursor bytes; /* fewer than promised if the file is cut short */
};

/* Its texts and bytes lie in the file, which must last. */
struct core_layout {
    struct core_segment *segments; /* these two are in ascending order, without overlaps */
    struct mapping *files;
    struct thread_view
        *threads; /* as from kernel_registers_read; first the one that got the signal */
    size_t segment_count, file_count, thread_count;
    struct cursor auxiliary_vector;
    uint64_t promised_size;   /* of the whole file */
    uintptr_t signature_bits; /* of a return address */

    pid_t pid;
    char command_line[ELF_PRARGSZ + 1]; /* the kernel keeps no more */
    int signal;
    bool is_fault;
    uintptr_t fault_address;
};

/* Returns null, or a static text that follows the file's name: "is not a core file". A core that
 * lacks only memory is accepted. Free the layout either way. */
const char *core_layout_parse(struct core_layout *layout, const void *file, size_t size);

void core_layout_free(struct core_layout *layout);

/* Each is null if there is none at `address`. */
const struct core_segment *core_layout_segment(const struct core_layout *layout, uintptr_t address);
const struct mapping *core_layout_file(const struct core_layout *layout, uintptr_t address);

/* The segment at `address`, or else the next one, or null. */
const struct core_segment *core_layout_segment_from(const struct core_layout *layout,
                                                    uintptr_t address);
