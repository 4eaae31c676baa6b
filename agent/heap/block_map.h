/* The live blocks of this process, by address, in a word each. It takes no lock, so fork, a signal
 * handler or a longjmp may come at any instruction. It holds no plain pointer to a block.
 * An address is the same with any tag, and is visited without one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A runtime may cut its first block from the very start of one of malloc's. */
enum block_heap {
    HEAP_OF_MALLOC,
    HEAP_OF_RUNTIME,
    BLOCK_HEAPS,
};

enum {
    BLOCK_LABELS = 1 << 24
};

struct block {
    size_t bytes;
    uint32_t label; /* the caller's, from 1 to below BLOCK_LABELS; 0 if there is no such block */
};

/* The address must not be in the map. Returns false if there is no memory for it. */
bool block_map_add(enum block_heap heap, uintptr_t address, struct block block);

/* Takes the block out, if it is there. */
struct block block_map_remove(enum block_heap heap, uintptr_t address);

/* Gives one block another label, unless it has been removed meanwhile. */
struct block_place;
bool block_map_relabel(struct block_place *place, uint32_t label);

/* Other threads may go on meanwhile. */
typedef void block_visitor(uintptr_t address, struct block block, struct block_place *place,
                           void *context);
void block_map_visit(block_visitor *visit, void *context);
