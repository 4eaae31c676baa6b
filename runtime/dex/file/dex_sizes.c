/* How many of a file's bytes each method accounts for. */
#include "dex_positions.h"
#include "dex_tries.h"

#include <stdlib.h>

struct item_use {
    uint32_t offset;
    uint32_t method;
};

/* Returns what is left of `item`, which starts with the method's code or debug item, after that. */
typedef struct cursor skip_item(const struct shake_dex *dex, const struct dex_method *method,
                                struct cursor item);

static struct cursor skip_code(const struct shake_dex *dex, const struct dex_method *method,
                               struct cursor item)
{
    struct dex_tries tries = dex_tries_of(dex, &method->public);
    struct cursor cursor = cursor_after(
        item, tries.handlers.failed ? UINT64_MAX : (size_t)(tries.handlers.at - item.at));
    uint32_t sets = tries.ranges.count ? cursor_uleb32(&cursor) : 0;
    for (uint32_t i = 0, pc; i < sets && !cursor.failed; i++) {
        struct dex_handlers handlers = dex_handlers_start(cursor);
        while (dex_handlers_next(&handlers, &pc))
            continue;
        cursor = handlers.bytes;
    }
    return cursor;
}

static struct cursor skip_debug(const struct shake_dex *dex, const struct dex_method *method,
                                struct cursor item)
{
    (void)dex, (void)method;
    struct position_reader reader = position_reader_start(item);
    while (position_reader_next(&reader))
        continue;
    return reader.bytes;
}

static int compare_uses(const void *left, const void *right)
{
    const struct item_use *a = left, *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return (a->method > b->method) - (a->method < b->method);
}

/* An item ends where the next begins at the latest, so no byte is read or counted twice. */
static bool share_out(const struct shake_dex *dex, struct item_use *uses, skip_item *skip,
                      size_t *shares, struct shake_format_error *error)
{
    size_t count = dex->method_count;
    qsort(uses, count, sizeof *uses, compare_uses);
    for (size_t first = 0, next; first < count; first = next) {
        uint32_t offset = uses[first].offset;
        for (next = first; next < count && uses[next].offset == offset;)
            next++;
        if (!offset)
            continue;

        const struct dex_method *method = &dex->methods[uses[first].method];
        size_t limit =
            next < count && uses[next].offset < dex->size ? uses[next].offset : dex->size;
        struct cursor item = cursor_after(cursor_over(dex->base, limit), offset);
        struct cursor rest = skip(dex, method, item);
        if (rest.failed && limit == dex->size)
            return dex_refuse(
                dex, error, method->code_offset,
                "a method's handlers or debug information run past the end of the file");

        size_t size = (size_t)(rest.at - item.at), users = next - first;
        for (size_t i = 0; i < users; i++)
            shares[uses[first + i].method] = size / users + (i < size % users);
    }
    return true;
}

static bool measure(const struct shake_dex *dex, struct item_use *uses, size_t *code, size_t *debug,
                    struct shake_format_error *error)
{
    for (uint32_t i = 0; i < dex->method_count; i++)
        uses[i] = (struct item_use){dex->methods[i].code_offset, i};
    if (!share_out(dex, uses, skip_code, code, error))
        return false;
    for (uint32_t i = 0; i < dex->method_count; i++)
        uses[i] = (struct item_use){dex->methods[i].debug_offset, i};
    return share_out(dex, uses, skip_debug, debug, error);
}

bool shake_dex_sizes(const struct shake_dex *dex,
                     void (*visit)(void *context, const struct shake_dex_method *method,
                                   size_t code_bytes, size_t debug_bytes),
                     void *context, struct shake_format_error *error)
{
    size_t count = dex->method_count;
    if (count == 0)
        return true;
    struct item_use *uses = calloc(count, sizeof *uses);
    size_t *code = calloc(count, sizeof *code);
    size_t *debug = calloc(count, sizeof *debug);
    bool measured = uses && code && debug ? measure(dex, uses, code, debug, error)
                                          : refuse(error, 0, OUT_OF_MEMORY);
    for (size_t i = 0; measured && i < count; i++)
        visit(context, &dex->methods[i].public, code[i], debug[i]);
    free(debug);
    free(code);
    free(uses);
    return measured;
}
