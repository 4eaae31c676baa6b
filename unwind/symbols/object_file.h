/* An ELF file that is open for naming. Its bytes are a private copy, which may be changed. */
#pragma once

#include "unwind/elf/file_identity.h"

#include <gelf.h>
#include <stdbool.h>

/* All zeros when it is not open. */
struct object_file {
    Elf *elf;
    void *image; /* the bytes, unless they are mapped from a file */
    char *path;  /* with symbolic links resolved; null if unknown */
    uint64_t inode;
    void **inflated; /* the contents of compressed sections */
    size_t inflated_count;
};

struct build_id {
    const uint8_t *bytes;
    size_t size; /* 0 if there is none */
};

/* Each of these returns false if there is no ELF file there. */
bool object_file_open(struct object_file *file, const char *path);
bool object_file_open_descriptor(struct object_file *file, int descriptor, const char *path);
bool object_file_open_copy(struct object_file *file, const void *image, size_t size);
bool object_file_open_vdso(struct object_file *file);
/* The mini-debug-info inside `parent`. */
bool object_file_open_embedded(struct object_file *file, const struct object_file *parent);

void object_file_close(struct object_file *file);

struct build_id object_file_build_id(const struct object_file *file);

/* Compares no more than the bytes that a file_identity keeps. */
bool object_file_has_build_id(const struct object_file *file, struct build_id id);

bool object_file_has_identity(const struct object_file *file, const struct file_identity *identity);

/* The section of that name, if the file is open and holds the section's bytes. */
Elf_Scn *object_file_section(const struct object_file *file, const char *name);

/* Makes libelf show a section that zlib or zstd compressed as a plain one. */
void object_file_inflate(struct object_file *file, Elf_Scn *section);

/* Whether the file is relocatable, so that its symbols count from their sections' addresses. */
bool object_file_is_relocatable(const struct object_file *file);
