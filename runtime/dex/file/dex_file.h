/* An open DEX file. Opening checks every table entry that the accessors follow, so they check only
 * the index that they are given. */
#pragma once

#include "runtime/dex/format_error.h"
#include "runtime/dex/little_endian.h"
#include "unwind/base/cursor.h"

#include <stackshake/dex.h>

enum {
    DEX_ACCESS_STATIC = 0x8,
};

struct dex_span {
    size_t offset, size; /* from the start of the whole file */
};

struct dex_table {
    const uint8_t *entries;
    uint32_t count;
};

struct dex_method {
    struct shake_dex_method public; /* first, so that either pointer gives the other */
    uint32_t code_offset;           /* of the code item, or 0 */
    uint32_t debug_offset;          /* or 0 */
};

struct shake_dex {
    const uint8_t *file;
    const uint8_t *base; /* what the offsets inside count from: not `file` in an .odex */
    size_t size;         /* from `base` */
    struct dex_span own; /* the header, and what its checksum and size cover */
    size_t next_header;

    bool is_odex;
    struct dex_span odex_tail; /* what the .odex checksum covers */
    struct dex_span odex_pool; /* empty if there are no stored maps */

    struct dex_table strings, types, protos, fields, method_ids, classes;

    struct dex_method *methods;
    uint32_t method_count;
    uint64_t *by_address; /* code offset << 32 | method index, ascending */
    uint32_t code_count;
};

/* shake_dex_open in two steps, for callers that cannot use malloc. The first reads the headers. The
 * second needs dex_index_size bytes, 8-byte aligned, that outlive `dex`. */
bool dex_read_header(struct shake_dex *dex, const void *bytes, size_t size, size_t header_offset,
                     struct shake_format_error *error);
size_t dex_index_size(const struct shake_dex *dex);
bool dex_build_index(struct shake_dex *dex, void *storage, struct shake_format_error *error);

/* Checks that the identifier tables point only at each other and at whole strings. */
bool dex_check_ids(const struct shake_dex *dex, struct shake_format_error *error);

/* The types of a prototype's parameters, as 16-bit indexes. */
struct dex_table dex_proto_parameters(const struct shake_dex *dex, uint32_t proto);
const char *dex_proto_return_type(const struct shake_dex *dex, uint32_t proto);
uint32_t dex_method_proto(const struct shake_dex *dex, uint32_t method_id);

/* The name of the class's source file, or null. */
const char *dex_class_source_file(const struct shake_dex *dex, uint32_t class_index);

/* The offset of the class's fields and methods, or 0. */
uint32_t dex_class_data(const struct shake_dex *dex, uint32_t class_index);

static inline const struct dex_method *dex_method_of(const struct shake_dex_method *method)
{
    return (const struct dex_method *)method;
}

static inline struct cursor dex_cursor(const struct shake_dex *dex, size_t offset)
{
    return cursor_after(cursor_over(dex->base, dex->size), offset);
}

/* As refuse, for an offset that counts from `base`. */
static inline bool dex_refuse(const struct shake_dex *dex, struct shake_format_error *error,
                              size_t offset, const char *reason)
{
    return refuse(error, (size_t)(dex->base - dex->file) + offset, reason);
}

/* The same, for a place in the file. */
static inline bool dex_refuse_at(const struct shake_dex *dex, struct shake_format_error *error,
                                 const void *at, const char *reason)
{
    return refuse(error, (size_t)((const uint8_t *)at - dex->file), reason);
}
