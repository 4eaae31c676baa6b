/* Private, indexed copies of published DEX files. */
#include "dex_copies.h"

#include "published_dex.h"
#include "unwind/base/memory.h"

#include <stdatomic.h>

enum {
    COPY_COUNT = 64, /* only files that are on stacks count; more still work, but slowly */
    BEING_WRITTEN = -1,
};

/* One of the DEX files in a container, followed by its index. */
struct indexed_dex {
    struct shake_dex dex;
    struct indexed_dex *next;
};

struct dex_copy {
    _Atomic int users; /* or BEING_WRITTEN. The other members change only then. */
    struct published_dex source;
    uint8_t *bytes;
    struct indexed_dex *first; /* null if the file is damaged, which is worth remembering too */
};

static struct dex_copy copies[COPY_COUNT];
static _Atomic unsigned copies_made;

static bool try_to_use(struct dex_copy *copy)
{
    int users = copy->users;
    while (users != BEING_WRITTEN)
        if (atomic_compare_exchange_weak(&copy->users, &users, users + 1))
            return true;
    return false;
}

void dex_copy_release(struct dex_copy *held)
{
    if (held)
        held->users--;
}

static void empty(struct dex_copy *copy)
{
    while (copy->first) {
        struct indexed_dex *indexed = copy->first;
        copy->first = indexed->next;
        memory_unmap(indexed, sizeof *indexed + dex_index_size(&indexed->dex));
    }
    if (copy->bytes)
        memory_unmap(copy->bytes, copy->source.size);
    copy->bytes = NULL;
    copy->source.size = 0;
}

/* Empties a copy that nobody uses, and leaves it BEING_WRITTEN. */
static bool try_to_empty(struct dex_copy *copy)
{
    if (!atomic_compare_exchange_strong(&copy->users, &(int){0}, BEING_WRITTEN))
        return false;
    empty(copy);
    return true;
}

static struct dex_copy *find_copy(uintptr_t address)
{
    for (unsigned i = 0; i < COPY_COUNT && i < copies_made; i++) {
        struct dex_copy *copy = &copies[i];
        if (!try_to_use(copy))
            continue;
        bool holds = published_dex_holds(&copy->source, address);
        if (holds && published_dex_is_current(&copy->source))
            return copy;
        dex_copy_release(copy);
        if (holds && try_to_empty(copy))
            copy->users = 0;
    }
    return NULL;
}

static void index_copy(struct dex_copy *copy)
{
    struct shake_dex dex;
    size_t header = 0;
    while (dex_read_header(&dex, copy->bytes, copy->source.size, header, NULL)) {
        size_t size = sizeof(struct indexed_dex) + dex_index_size(&dex);
        struct indexed_dex *indexed = memory_map(size);
        if (!indexed)
            return;
        if (!dex_build_index(&dex, indexed + 1, NULL)) {
            memory_unmap(indexed, size);
            return;
        }
        *indexed = (struct indexed_dex){dex, copy->first};
        copy->first = indexed;
        if (!(header = shake_dex_next(&dex)))
            return;
    }
}

static bool fill(struct dex_copy *copy, const struct published_dex *source)
{
    copy->source = *source;
    copy->bytes = memory_map(source->size);
    if (copy->bytes && memory_copy(copy->bytes, source->start, source->size) &&
        published_dex_is_current(source)) {
        index_copy(copy);
        return true;
    }
    empty(copy);
    return false;
}

/* The oldest copy that is not in use makes way. */
static struct dex_copy *make_copy(uintptr_t address)
{
    struct published_dex source;
    if (!published_dex_find(address, &source) || source.size > UINT32_MAX)
        return NULL;
    for (unsigned tries = 0; tries < COPY_COUNT; tries++) {
        struct dex_copy *copy = &copies[copies_made++ % COPY_COUNT];
        if (try_to_empty(copy)) {
            bool filled = fill(copy, &source);
            copy->users = filled;
            return filled ? copy : NULL;
        }
    }
    return NULL;
}

bool dex_copies_find(struct dex_copy **held, uintptr_t address, struct dex_position *position)
{
    struct dex_copy *copy = *held;
    if (!copy || !published_dex_holds(&copy->source, address)) {
        dex_copy_release(copy);
        copy = find_copy(address);
        *held = copy = copy ? copy : make_copy(address);
    }
    for (const struct indexed_dex *indexed = copy ? copy->first : NULL; indexed;
         indexed = indexed->next) {
        const uint8_t *in_copy = copy->bytes + (address - copy->source.start);
        position->dex = &indexed->dex;
        position->method = shake_dex_method_at(position->dex, in_copy, &position->pc);
        if (position->method)
            return true;
    }
    return false;
}
