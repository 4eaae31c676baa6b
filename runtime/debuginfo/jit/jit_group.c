/* Some registrations that share one entry of the JIT list. */
#include "jit_group.h"

#include "method_image.h"
#include "runtime/debuginfo/xz_stream.h"

#include <stdlib.h>
#include <string.h>

/* A record is a registration with its log in place of the pointer to it. */
enum {
    RECORD_HEADER_SIZE = offsetof(struct registration, log)
};

static struct byte_sink records_write(const struct registration *members, size_t count)
{
    struct byte_sink records = {0};
    for (size_t i = 0; i < count; i++) {
        sink_bytes(&records, &members[i], RECORD_HEADER_SIZE);
        sink_bytes(&records, members[i].log, members[i].log_size);
    }
    return records;
}

static int compare_addresses(const void *a, const void *b)
{
    const struct registration *x = a, *y = b;
    return order_of(x->address, y->address);
}

struct byte_sink registrations_read(const struct byte_sink *records)
{
    struct byte_sink members = {.failed = records->failed};
    for (size_t at = 0; at < records->size && !members.failed;) {
        struct registration member = {.log = records->bytes + at + RECORD_HEADER_SIZE};
        memcpy(&member, records->bytes + at, RECORD_HEADER_SIZE);
        sink_bytes(&members, &member, sizeof member);
        at += RECORD_HEADER_SIZE + member.log_size;
    }
    sink_sort(&members, sizeof(struct registration), compare_addresses);
    return members;
}

static struct jit_group *assemble(const struct registration *members, size_t count,
                                  const struct methods *methods, bool packed)
{
    struct jit_group *group = calloc(1, sizeof *group);
    if (!group)
        return NULL;
    group->image =
        method_image_write(methods, packed ? SHAKE_DEBUGINFO_MINI_LINES : SHAKE_DEBUGINFO_ELF);
    group->records = records_write(members, count);
    if (packed) {
        struct byte_sink plain = group->records;
        group->records = xz_compress(&plain, XZ_QUICK);
        group->unpacked_size = plain.size;
        sink_free(&plain);
    }
    if (group->image.failed || group->records.failed) {
        jit_group_free(group);
        return NULL;
    }
    sink_trim(&group->image);
    sink_trim(&group->records);
    return group;
}

struct jit_group *jit_group_of_one(const struct registration *member, const struct methods *methods)
{
    return assemble(member, 1, methods, false);
}

struct jit_group *jit_group_new(const struct registration *members, size_t count, bool packed)
{
    struct byte_sink log = {0};
    for (size_t i = 0; i < count; i++)
        sink_bytes(&log, members[i].log, members[i].log_size);

    struct methods methods;
    struct jit_group *group = NULL;
    if (!log.failed && methods_read(&methods, log.bytes, log.size)) {
        group = assemble(members, count, &methods, packed);
        methods_free(&methods);
    }
    sink_free(&log);
    return group;
}

void jit_group_free(struct jit_group *group)
{
    sink_free(&group->image);
    sink_free(&group->records);
    free(group);
}

void jit_group_copy_records(const struct jit_group *group, struct byte_sink *records)
{
    if (group->unpacked_size)
        xz_expand(&group->records, group->unpacked_size, records);
    else
        sink_bytes(records, group->records.bytes, group->records.size);
}
