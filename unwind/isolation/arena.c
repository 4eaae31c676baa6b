/* The malloc family of the isolated namespace. It uses nothing of the program's, and needs no lock
 * of its own, since the isolated library is only ever entered under one. The aligned forms are
 * left out: libelf calls one only when it writes a file. */
#include "unwind/base/memory.h"

#include <errno.h>
#include <malloc.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

enum {
    GRAIN = 16,
    FINE_CLASSES = 16,       /* multiples of the grain; above them, powers of two */
    LARGEST_SMALL = 1 << 15, /* larger blocks are mappings of their own */
    CLASS_COUNT = FINE_CLASSES + 8,
    CHUNK_BYTES = 1 << 18,
};

struct block {
    size_t size; /* with this header */
    struct block *next_free;
};

/* Enough to learn rules in a program that has used up its address space. */
static alignas(GRAIN) char first_chunk[CHUNK_BYTES];
static char *unused = first_chunk, *unused_end = first_chunk + CHUNK_BYTES;
static struct block *free_blocks[CLASS_COUNT];

/* The list of free blocks that serves `*size`, which is rounded up to theirs. */
static struct block **free_list_for(size_t *size)
{
    size_t grains = (*size + GRAIN - 1) / GRAIN;
    if (grains <= FINE_CLASSES) {
        *size = grains * GRAIN;
        return &free_blocks[grains];
    }
    size_t rounded = FINE_CLASSES * GRAIN, doublings = 0;
    for (; rounded < *size; rounded *= 2)
        doublings++;
    *size = rounded;
    return &free_blocks[FINE_CLASSES + doublings];
}

static struct block *take_small(size_t *size)
{
    struct block **list = free_list_for(size), *block = *list;
    if (block) {
        *list = block->next_free;
        return block;
    }
    if ((size_t)(unused_end - unused) < *size) {
        char *chunk = memory_map(CHUNK_BYTES);
        if (!chunk)
            return NULL;
        unused = chunk;
        unused_end = chunk + CHUNK_BYTES;
    }
    block = (struct block *)unused;
    unused += *size;
    return block;
}

static void *allocate(size_t wanted)
{
    size_t size = wanted + sizeof(struct block);
    struct block *block = size < wanted           ? NULL
                          : size <= LARGEST_SMALL ? take_small(&size)
                                                  : memory_map(size);
    if (!block) {
        errno = ENOMEM;
        return NULL;
    }
    block->size = size;
    return block + 1;
}

static size_t usable_size(const void *pointer)
{
    return ((const struct block *)pointer)[-1].size - sizeof(struct block);
}

EXPORTED void *malloc(size_t size)
{
    return allocate(size);
}

EXPORTED void free(void *pointer)
{
    if (!pointer)
        return;
    struct block *block = (struct block *)pointer - 1;
    if (block->size > LARGEST_SMALL) {
        memory_unmap(block, block->size);
        return;
    }
    struct block **list = free_list_for(&block->size);
    block->next_free = *list;
    *list = block;
}

EXPORTED void *calloc(size_t count, size_t size)
{
    size_t total;
    void *pointer = allocate(__builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total);
    if (pointer && total <= LARGEST_SMALL) /* a larger block is fresh from the kernel */
        memset(pointer, 0, total);
    return pointer;
}

EXPORTED void *realloc(void *old, size_t size)
{
    if (old && size <= usable_size(old))
        return old;
    void *pointer = allocate(size);
    if (pointer && old) {
        memcpy(pointer, old, usable_size(old));
        free(old);
    }
    return pointer;
}
