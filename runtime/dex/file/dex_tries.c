/* The try ranges and exception handlers that follow a method's instructions. */
#include "dex_tries.h"

#include "dex_layout.h"

struct dex_tries dex_tries_of(const struct shake_dex *dex, const struct shake_dex_method *method)
{
    size_t offset = dex_method_of(method)->code_offset;
    uint16_t count = load_u16(dex->base + offset + CODE_TRIES);
    size_t units = method->code_units + (count ? method->code_units % 2 : 0);
    struct cursor cursor = dex_cursor(dex, offset + CODE_HEADER_BYTES + 2 * units);
    const uint8_t *ranges = cursor_bytes(&cursor, (size_t)count * TRY_BYTES);
    return (struct dex_tries){{ranges, ranges ? count : 0}, cursor};
}

struct dex_handlers dex_tries_find(const struct dex_tries *tries, uint32_t pc)
{
    size_t low = 0, high = tries->ranges.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const uint8_t *range = tries->ranges.entries + middle * TRY_BYTES;
        uint32_t start = load_u32(range + TRY_START);
        if (pc < start) {
            high = middle;
        } else if (pc - start >= load_u16(range + TRY_UNITS)) {
            low = middle + 1;
        } else {
            return dex_handlers_start(
                cursor_after(tries->handlers, load_u16(range + TRY_HANDLERS)));
        }
    }
    return (struct dex_handlers){0};
}

struct dex_handlers dex_handlers_start(struct cursor bytes)
{
    int64_t count = cursor_sleb32(&bytes);
    return (struct dex_handlers){bytes, (uint32_t)(count < 0 ? -count : count), count <= 0};
}

bool dex_handlers_next(struct dex_handlers *handlers, uint32_t *pc)
{
    if (handlers->typed > 0) {
        handlers->typed--;
        cursor_uleb32(&handlers->bytes); /* the exception's type */
    } else if (handlers->catch_all) {
        handlers->catch_all = false;
    } else {
        return false;
    }
    *pc = cursor_uleb32(&handlers->bytes);
    return !handlers->bytes.failed;
}
