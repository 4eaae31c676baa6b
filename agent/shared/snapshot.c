/* What one dump saw, interned in one pool.
 *
 * An entry is its size in four bytes, its contents and a zero byte, padded to a multiple of four.
 * A reference is the offset of the contents, so none is 0. */
#include "snapshot.h"

#include <string.h>
#include <xxhash.h>

enum {
    ENTRY_ALIGNMENT = sizeof(uint32_t),
    FIRST_INDEX_SLOTS = 1024,
};

const void *snapshot_bytes(const struct snapshot *snapshot, snapshot_ref ref, size_t *size)
{
    static const uint32_t nothing;
    const struct buffer *pool = &snapshot->pool;
    uint32_t length;
    *size = 0;
    if (ref == 0 || ref % ENTRY_ALIGNMENT || ref >= pool->size)
        return &nothing;
    memcpy(&length, pool->bytes + ref - sizeof length, sizeof length);
    if (length >= pool->size - ref || pool->bytes[ref + length])
        return &nothing;
    *size = length;
    return pool->bytes + ref;
}

/* The slot of `index` that holds these bytes, or the free one where they belong. */
static snapshot_ref *find_slot(const struct snapshot *snapshot, const struct buffer *index,
                               const void *bytes, size_t size)
{
    snapshot_ref *slots = (snapshot_ref *)index->bytes;
    size_t mask = index->size / sizeof *slots - 1;
    for (size_t i = XXH64(bytes, size, 0) & mask;; i = (i + 1) & mask) {
        size_t found_size;
        const void *found = snapshot_bytes(snapshot, slots[i], &found_size);
        if (!slots[i] || (found_size == size && memcmp(found, bytes, size) == 0))
            return &slots[i];
    }
}

/* Keeps the index at most half full. */
static bool make_room(struct snapshot *snapshot)
{
    const snapshot_ref *old = (const snapshot_ref *)snapshot->index.bytes;
    size_t slots = snapshot->index.size / sizeof *old;
    if (snapshot->interned < slots / 2)
        return true;

    struct buffer index = {0};
    if (!buffer_extend(&index, (slots ? 2 * slots : FIRST_INDEX_SLOTS) * sizeof *old))
        return false;
    for (size_t i = 0; i < slots; i++) {
        size_t size;
        const void *bytes = snapshot_bytes(snapshot, old[i], &size);
        if (old[i])
            *find_slot(snapshot, &index, bytes, size) = old[i];
    }
    buffer_free(&snapshot->index);
    snapshot->index = index;
    return true;
}

static snapshot_ref append(struct buffer *pool, const void *bytes, size_t size)
{
    uint32_t length = (uint32_t)size;
    size_t ref = pool->size + sizeof length;
    size_t padded = size + ENTRY_ALIGNMENT - size % ENTRY_ALIGNMENT;
    if (ref + padded > UINT32_MAX || !buffer_extend(pool, sizeof length + padded)) {
        pool->failed = true;
        return 0;
    }
    memcpy(pool->bytes + ref - sizeof length, &length, sizeof length);
    memcpy(pool->bytes + ref, bytes, size);
    return (snapshot_ref)ref;
}

snapshot_ref snapshot_intern(struct snapshot *snapshot, const void *bytes, size_t size)
{
    if (size == 0)
        return 0;
    if (!make_room(snapshot)) {
        snapshot->pool.failed = true;
        return 0;
    }
    snapshot_ref *slot = find_slot(snapshot, &snapshot->index, bytes, size);
    if (!*slot) {
        *slot = append(&snapshot->pool, bytes, size);
        snapshot->interned++;
    }
    return *slot;
}

snapshot_ref snapshot_intern_text(struct snapshot *snapshot, const char *text)
{
    return text ? snapshot_intern(snapshot, text, strlen(text)) : 0;
}

const char *snapshot_text(const struct snapshot *snapshot, snapshot_ref ref)
{
    size_t size;
    return snapshot_bytes(snapshot, ref, &size);
}

static void read_record(const struct snapshot *snapshot, snapshot_ref ref, void *record,
                        size_t record_size)
{
    size_t size;
    const void *bytes = snapshot_bytes(snapshot, ref, &size);
    if (size == record_size)
        memcpy(record, bytes, size);
    else
        memset(record, 0, record_size);
}

struct snapshot_module snapshot_module(const struct snapshot *snapshot, snapshot_ref ref)
{
    struct snapshot_module module;
    read_record(snapshot, ref, &module, sizeof module);
    if (module.file.build_id_size > BUILD_ID_MAX)
        module.file.build_id_size = BUILD_ID_MAX;
    return module;
}

struct snapshot_frame snapshot_frame(const struct snapshot *snapshot, snapshot_ref ref)
{
    struct snapshot_frame frame;
    read_record(snapshot, ref, &frame, sizeof frame);
    return frame;
}

struct snapshot_stack snapshot_stack(const struct snapshot *snapshot, snapshot_ref ref)
{
    struct snapshot_stack stack;
    read_record(snapshot, ref, &stack, sizeof stack);
    return stack;
}

const snapshot_ref *snapshot_frames(const struct snapshot *snapshot, snapshot_ref ref,
                                    size_t *depth)
{
    const snapshot_ref *frames = snapshot_bytes(snapshot, ref, depth);
    *depth /= sizeof *frames;
    return frames;
}

const struct snapshot_thread *snapshot_awaited(const struct snapshot *snapshot,
                                               const struct snapshot_thread *thread)
{
    bool known = thread->waits_for && thread->waits_for <= snapshot_thread_count(snapshot);
    return known ? &snapshot_threads(snapshot)[thread->waits_for - 1] : NULL;
}

void snapshot_encode(const struct snapshot *snapshot, struct buffer *message)
{
    struct snapshot_header header = snapshot->header;
    header.format = SNAPSHOT_FORMAT;
    header.threads_bytes = (uint32_t)snapshot->threads.size;
    header.pool_bytes = (uint32_t)snapshot->pool.size;
    buffer_add(message, &header, sizeof header);
    buffer_add(message, snapshot->threads.bytes, header.threads_bytes);
    buffer_add(message, snapshot->pool.bytes, header.pool_bytes);
}

bool snapshot_decode(struct snapshot *snapshot, const void *message, size_t size)
{
    struct snapshot_header *header = &snapshot->header;
    if (size < sizeof *header)
        return false;
    memcpy(header, message, sizeof *header);
    if (header->format != SNAPSHOT_FORMAT || header->pool_bytes % ENTRY_ALIGNMENT ||
        size != sizeof *header + header->threads_bytes + header->pool_bytes)
        return false;
    const char *threads = (const char *)message + sizeof *header;
    buffer_add(&snapshot->threads, threads, header->threads_bytes);
    buffer_add(&snapshot->pool, threads + header->threads_bytes, header->pool_bytes);
    return !snapshot->threads.failed && !snapshot->pool.failed;
}

void snapshot_free(struct snapshot *snapshot)
{
    buffer_free(&snapshot->threads);
    buffer_free(&snapshot->pool);
    buffer_free(&snapshot->index);
    *snapshot = (struct snapshot){0};
}
