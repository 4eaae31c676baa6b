/* Blocks of memory that belong to one thread each.
 *
 * A block and its owner's TLS hold the same ticket. When the thread is gone, libc unmaps that TLS
 * or clears it for the next thread, and the tickets no longer agree.
 *
 * A block's ticket is stored last and loaded first, which orders the rest of a claim. The kernel
 * orders an owner's last stores before its end, and libc waits for that before it reuses the TLS.
 */
#include "thread_blocks.h"

#include "memory.h"

#include <stdalign.h>
#include <stdatomic.h>

/* A claim looks at this many owners before it maps a new block. That bounds its cost, and keeps
 * the abandoned blocks to a small share of the pool. */
enum {
    CHECKS_PER_CLAIM = 16
};

/* The ticket of a block that is changing hands. */
enum {
    NO_TICKET = 0
};

struct thread_block {
    struct thread_block *next;
    _Atomic uint32_t ticket;
    uint32_t *_Atomic owners_ticket;
    alignas(64) char contents[];
};

static uint32_t new_ticket(void)
{
    /* Odd, and spread out so that no stray small number passes for one. */
    static _Atomic uint32_t last = 0x9e3779b9;
    return atomic_fetch_add(&last, 2 * 0x3c6ef373U);
}

static struct thread_block *take_abandoned(struct thread_blocks *blocks)
{
    struct thread_block *start = blocks->next_to_check ? blocks->next_to_check : blocks->first;
    struct thread_block *block = start;
    for (int checks = 0; block && checks < CHECKS_PER_CLAIM; checks++) {
        blocks->next_to_check = block->next;
        uint32_t ticket = block->ticket;
        if (ticket != NO_TICKET && memory_lacks_word(block->owners_ticket, ticket) &&
            atomic_compare_exchange_strong(&block->ticket, &ticket, NO_TICKET))
            return block;
        block = block->next ? block->next : blocks->first;
        if (block == start)
            break;
    }
    return NULL;
}

/* The first claim also maps a spare block, for a thread that comes when memory has run out. */
static struct thread_block *map_block(struct thread_blocks *blocks)
{
    size_t size = sizeof(struct thread_block) + blocks->block_size;
    if (!blocks->first)
        blocks->spare = memory_map(size);
    struct thread_block *block = memory_map(size);
    return block ? block : atomic_exchange(&blocks->spare, NULL);
}

static struct thread_block *add_block(struct thread_blocks *blocks)
{
    struct thread_block *block = map_block(blocks);
    if (!block)
        return NULL;
    block->next = blocks->first;
    while (!atomic_compare_exchange_weak(&blocks->first, &block->next, block))
        continue;
    return block;
}

void *thread_blocks_claim(struct thread_blocks *blocks, struct thread_claim *claim)
{
    struct thread_block *block = take_abandoned(blocks);
    if (!block && !(block = add_block(blocks)))
        return NULL;
    uint32_t ticket = new_ticket();
    claim->ticket = ticket;
    claim->block = block->contents;
    block->owners_ticket = &claim->ticket;
    block->ticket = ticket;
    return block->contents;
}
