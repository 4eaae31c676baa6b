/* Sends each block to the allocator, to guarded pages or to the quarantine. */
#include "block_care.h"

#include "agent/objects/tracking.h"
#include "runtime/adapters/guarded_pages.h"
#include "runtime/adapters/quarantine.h"
#include "unwind/base/thread_blocks.h"

#include <errno.h>
#include <string.h>

static struct real_heap real;
static THREAD_LOCAL bool poisons_frees, guards_next;

void block_care_start(struct real_heap allocator)
{
    real = allocator;
}

void block_care_poison(bool on)
{
    poisons_frees = on;
}

void block_care_guard_next(void)
{
    guards_next = real.usable_size != NULL;
}

static void *move_to_guarded_pages(void *block, size_t bytes)
{
    int saved_errno = errno;
    void *guarded = guarded_pages_hold(block) ? NULL : guarded_block_new(bytes);
    errno = saved_errno;
    if (!guarded)
        return block;
    memcpy(guarded, block, bytes);
    real.free(block);
    return guarded;
}

void *block_care_adopt(const struct call *call, void *block, size_t bytes)
{
    if (block && guards_next)
        block = move_to_guarded_pages(block, bytes);
    guards_next = false;
    if (block && objects_are_tracked())
        tracking_note_block(call, (uintptr_t)block, bytes);
    return block;
}

void *block_care_resize(void *block, size_t bytes)
{
    if (block && objects_are_tracked())
        tracking_gone((uintptr_t)block, FATE_NONE);
    if (!block || !guarded_pages_hold(block)) {
        quarantine_let_go(block, real.free);
        return real.realloc(block, bytes);
    }
    if (bytes && guarded_block_resize(block, bytes))
        return block;
    void *larger = bytes ? guarded_block_new(bytes) ?: real.malloc(bytes) : NULL;
    size_t old_bytes = guarded_block_size(block);
    if (larger)
        memcpy(larger, block, old_bytes < bytes ? old_bytes : bytes);
    if (larger || !bytes)
        guarded_block_free(block);
    return larger;
}

void block_care_free(void *block)
{
    if (objects_are_tracked())
        tracking_gone((uintptr_t)block, poisons_frees ? FATE_FREED : FATE_NONE);
    bool is_guarded = guarded_pages_hold(block);
    if (poisons_frees && real.usable_size) {
        quarantine_add(block, is_guarded ? 0 : real.usable_size(block), real.free);
    } else if (is_guarded) {
        guarded_block_free(block);
    } else {
        quarantine_let_go(block, real.free);
        real.free(block);
    }
}
