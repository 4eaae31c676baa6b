/* The registered methods, and the entries that publish them.
 *
 * A registration starts in a group of its own. Packing and unregistering both replace groups: the
 * new ones are published before the old ones are withdrawn, so no method is ever without an entry.
 * Groups are bounded in size, so each call costs the same however many methods there are. */
#include "jit_registry.h"

#include "jit_group.h"

#include <errno.h>
#include <pthread.h>

enum {
    /* Spreads an entry's overhead to a few bytes a method, and still unpacks in a millisecond. */
    PACK_METHODS = 256,
    /* What is left of a pack after a removal stays uncompressed, in pieces of this size, because
     * neighbours tend to go together and each removal writes its piece again. */
    PIECE_METHODS = 16,
};

/* An id is a slot's number and, above it, a serial number that tells the slot's users apart. */
union slot {
    struct jit_group *group;
    uintptr_t next_free; /* odd, which no group's address is */
};

static const uint32_t NO_SLOT = UINT32_MAX;

static struct {
    pthread_mutex_t lock;
    struct debug_list *list;
    struct byte_sink slots;
    uint32_t free_slot;
    uint32_t serial;
    LIST_HEAD(, jit_group) loose; /* the groups that the next packing takes */
    bool changed;                 /* since the last packing */
} registry = {.lock = PTHREAD_MUTEX_INITIALIZER, .free_slot = UINT32_MAX};

static void lock(void)
{
    pthread_mutex_lock(&registry.lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&registry.lock);
}

void jit_registry_start(struct debug_list *list)
{
    registry.list = list;
    pthread_atfork(lock, unlock, unlock);
}

static union slot *slot_of(uint64_t id)
{
    return (union slot *)registry.slots.bytes + (uint32_t)id;
}

static void id_release(uint64_t id)
{
    slot_of(id)->next_free = (uintptr_t)registry.free_slot << 1 | 1;
    registry.free_slot = (uint32_t)id;
}

/* Returns 0 if memory ran out. */
static uint64_t id_take(void)
{
    uint32_t slot = registry.free_slot;
    if (slot != NO_SLOT) {
        registry.free_slot = (uint32_t)(slot_of(slot)->next_free >> 1);
    } else {
        slot = (uint32_t)SINK_COUNT(&registry.slots, union slot);
        registry.slots.failed = false;
        if (slot == NO_SLOT || !sink_extend(&registry.slots, sizeof(union slot)))
            return 0;
    }
    registry.serial = registry.serial % UINT32_MAX + 1;
    return (uint64_t)registry.serial << 32 | slot;
}

static struct jit_group *group_in_slot(uint64_t id)
{
    bool exists = (uint32_t)id < SINK_COUNT(&registry.slots, union slot);
    return exists && !(slot_of(id)->next_free & 1) ? slot_of(id)->group : NULL;
}

/* Takes over `group`, which may be null. */
static bool publish(struct jit_group *group, bool is_loose)
{
    if (!group)
        return false;
    group->entry = debug_list_add(registry.list, group->image.bytes, group->image.size);
    if (!group->entry) {
        jit_group_free(group);
        return false;
    }
    group->is_loose = is_loose;
    if (is_loose)
        LIST_INSERT_HEAD(&registry.loose, group, link);
    return true;
}

static void withdraw(struct jit_group *group)
{
    if (group->is_loose)
        LIST_REMOVE(group, link);
    debug_list_remove(registry.list, group->entry);
    jit_group_free(group);
}

/* How many of the first `count` members go into one group. A registration is never split. */
static size_t members_that_fit(const struct registration *members, size_t count, size_t limit)
{
    size_t taken = 1, methods = members[0].method_count;
    for (; taken < count && methods + members[taken].method_count <= limit; taken++)
        methods += members[taken].method_count;
    return taken;
}

/* A group that has been published, but whose members' slots do not point to it yet. */
struct successor {
    struct jit_group *group;
    const struct registration *members;
    size_t count;
};

/* Publishes `members` in new groups and points their slots there, or changes nothing. */
static bool regroup(const struct registration *members, size_t count, bool packed)
{
    if (count == 0)
        return true;
    struct byte_sink room = {0};
    struct successor *successors = sink_extend(&room, count * sizeof *successors);
    size_t made = 0;
    while (successors && count > 0) {
        size_t taken = members_that_fit(members, count, packed ? PACK_METHODS : PIECE_METHODS);
        /* The last pack may be a small one; then the next packing tops it up. */
        bool is_small = members_that_fit(members, count, PACK_METHODS / 2) == count &&
                        members[0].method_count <= PACK_METHODS / 2;
        struct jit_group *group = jit_group_new(members, taken, packed);
        if (!publish(group, !packed || is_small))
            break;
        successors[made++] = (struct successor){group, members, taken};
        members += taken;
        count -= taken;
    }
    for (size_t i = 0; i < made; i++) {
        if (count > 0)
            withdraw(successors[i].group);
        else
            for (size_t j = 0; j < successors[i].count; j++)
                slot_of(successors[i].members[j].id)->group = successors[i].group;
    }
    sink_free(&room);
    return count == 0;
}

static int add(struct registration *member, const struct methods *methods)
{
    member->id = id_take();
    if (!member->id)
        return ENOMEM;
    struct jit_group *group = jit_group_of_one(member, methods);
    if (!publish(group, true)) {
        id_release(member->id);
        return ENOMEM;
    }
    slot_of(member->id)->group = group;
    registry.changed = true;
    return 0;
}

int jit_registry_add(const struct byte_sink *log, const struct methods *methods, uint64_t *id)
{
    if (log->size > UINT32_MAX)
        return ENOMEM;
    struct registration member = {
        .address = methods->items[0].address,
        .method_count = (uint32_t)methods->count,
        .log_size = (uint32_t)log->size,
        .log = log->bytes,
    };
    lock();
    int error = add(&member, methods);
    unlock();
    if (!error)
        *id = member.id;
    return error;
}

/* Moves all members of a group but `id` to new groups. */
static int regroup_without(struct byte_sink *array, uint64_t id)
{
    if (array->failed)
        return ENOMEM;
    struct registration *members = (struct registration *)array->bytes;
    size_t count = SINK_COUNT(array, struct registration), kept = 0;
    for (size_t i = 0; i < count; i++)
        if (members[i].id != id)
            members[kept++] = members[i];
    if (kept == count)
        return ENOENT;
    return regroup(members, kept, false) ? 0 : ENOMEM;
}

static int remove_from(struct jit_group *group, uint64_t id)
{
    struct byte_sink records = {0};
    jit_group_copy_records(group, &records);
    struct byte_sink members = registrations_read(&records);
    int error = regroup_without(&members, id);
    if (!error) {
        withdraw(group);
        id_release(id);
        registry.changed = true;
    }
    sink_free(&members);
    sink_free(&records);
    return error;
}

int jit_registry_remove(uint64_t id)
{
    lock();
    struct jit_group *group = group_in_slot(id);
    int error = group ? remove_from(group, id) : ENOENT;
    unlock();
    return error;
}

static int pack(void)
{
    struct jit_group *const first_old = LIST_FIRST(&registry.loose);
    struct byte_sink records = {0};
    for (struct jit_group *group = first_old; group; group = LIST_NEXT(group, link))
        jit_group_copy_records(group, &records);
    struct byte_sink members = registrations_read(&records);
    bool packed = !members.failed && regroup((const struct registration *)members.bytes,
                                             SINK_COUNT(&members, struct registration), true);
    sink_free(&members);
    sink_free(&records);
    if (!packed)
        return ENOMEM;

    /* New groups went in at the head, so these are the old ones. */
    for (struct jit_group *group = first_old, *next; group; group = next) {
        next = LIST_NEXT(group, link);
        withdraw(group);
    }
    registry.changed = false;
    return 0;
}

int jit_registry_pack(void)
{
    lock();
    int error = registry.changed ? pack() : 0;
    unlock();
    return error;
}
