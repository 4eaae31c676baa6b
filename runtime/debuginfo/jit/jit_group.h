/* Some registrations that share one entry of the JIT list. A group never changes: it keeps the
 * registrations' logs, so that new groups can be made from them. */
#pragma once

#include "methods.h"
#include "runtime/debuginfo/debug_list.h"

#include <sys/queue.h>

struct registration {
    uint64_t id;
    uint64_t address; /* of its lowest method */
    uint32_t method_count;
    uint32_t log_size;
    const uint8_t *log;
};

struct jit_group {
    struct byte_sink image;
    struct byte_sink records; /* the registrations; compressed in a packed group */
    size_t unpacked_size;     /* of the records; 0 unless the group is packed */

    /* The remaining fields belong to the registry. */
    struct debug_entry *entry;
    LIST_ENTRY(jit_group) link;
    bool is_loose;
};

/* These return null if memory ran out. The first saves reading a log that has been read. */
struct jit_group *jit_group_of_one(const struct registration *member,
                                   const struct methods *methods);
struct jit_group *jit_group_new(const struct registration *members, size_t count, bool packed);

void jit_group_free(struct jit_group *group);

/* Appends the group's records, unpacked, to `records`. */
void jit_group_copy_records(const struct jit_group *group, struct byte_sink *records);

/* An array of the registrations in `records`, by address. Their logs point into `records`. */
struct byte_sink registrations_read(const struct byte_sink *records);
