/* An open ELF file: its sections and its identity. Everything that reads an ELF file opens it here:
 * the unwinder inside a process, the symbolizer, and the writer of mini-debug-info. */
#pragma once

#include "file_identity.h"
#include "unwind/base/lookup.h"

#include <gelf.h>
#include <stdbool.h>

/* All zeros when it is not open. libelf works on a private copy of the bytes, and may change it. */
struct elf_file {
    Elf *elf;
    void *image; /* the bytes, if they are a block from malloc that belongs to this file */
    size_t image_size;
    char *path; /* with symbolic links resolved; null if unknown */
    uint64_t inode;
    void **inflated; /* the plain contents of its compressed sections */
    size_t inflated_count;
};

/* Each of these returns false if there is no ELF file there. */
bool elf_file_open(struct elf_file *file, const char *path);
/* Maps the file, so the caller may close the descriptor at once. `path` may be null. */
bool elf_file_open_descriptor(struct elf_file *file, int descriptor, const char *path);
/* Reads each part when it is needed, so the descriptor must stay open. Use this inside a host: a
 * mapping would raise SIGBUS if the file were cut short meanwhile. */
bool elf_file_open_unmapped(struct elf_file *file, int descriptor);
/* The caller keeps the bytes, which must outlive the file. */
bool elf_file_open_in_place(struct elf_file *file, void *image, size_t size);
bool elf_file_open_copy(struct elf_file *file, const void *image, size_t size);
bool elf_file_open_vdso(struct elf_file *file);

/* Opens the mini-debug-info inside `parent`. */
enum lookup elf_file_open_embedded(struct elf_file *file, const struct elf_file *parent);

void elf_file_close(struct elf_file *file);

struct build_id {
    const uint8_t *bytes;
    size_t size; /* 0 if there is none */
};

struct build_id elf_file_build_id(const struct elf_file *file);

/* Compares no more than the bytes that a file_identity keeps. */
bool elf_file_has_build_id(const struct elf_file *file, struct build_id id);

bool elf_file_has_identity(const struct elf_file *file, const struct file_identity *identity);

/* The section of that name, or null. `header` may be null, and then a section that has no bytes in
 * the file does not count. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);

/* The section .debug_KIND if it has bytes, or .zdebug_KIND, as GNU's older compression calls it. */
Elf_Scn *elf_file_debug_section(const struct elf_file *file, const char *kind);

/* Whether the file is relocatable, so that its symbols count from their sections' addresses. */
bool elf_file_is_relocatable(const struct elf_file *file);
