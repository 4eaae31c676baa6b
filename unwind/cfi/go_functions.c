/* Reads Go's table of functions. The layouts are pcHeader, functab and _func in Go's runtime. */
#include "go_functions.h"

static const uint32_t GO_1_18_MAGIC = 0xfffffff0, GO_1_20_MAGIC = 0xfffffff1;

enum {
    /* Offsets in the table's header. */
    COUNT_OFFSET = 8,
    LIST_OFFSET = 64,
    /* The list is sorted. An entry is a function's start, and the offset of its record counted from
     * the list. One more start follows, which is the end of the last function. */
    ENTRY_BYTES = 8,
    /* In a record. Go 1.20 put a line number before the flags. */
    GO_1_18_FLAGS_OFFSET = 37,
    GO_1_20_FLAGS_OFFSET = 41,
};

static uint64_t number_at(struct cursor bytes, uint64_t offset, size_t size, bool *failed)
{
    bytes = cursor_after(bytes, offset);
    uint64_t number = cursor_unsigned(&bytes, size);
    *failed |= bytes.failed;
    return number;
}

unsigned go_function_flags(struct cursor table, uint64_t offset)
{
    bool failed = false;
    uint64_t magic = number_at(table, 0, 4, &failed);
    uint64_t count = number_at(table, COUNT_OFFSET, 8, &failed);
    struct cursor list = cursor_after(table, number_at(table, LIST_OFFSET, 8, &failed));
    if (failed || (magic != GO_1_18_MAGIC && magic != GO_1_20_MAGIC) ||
        count >= cursor_left(&list) / ENTRY_BYTES)
        return GO_WRITES_SP;

    uint64_t starts_passed = 0;
    for (uint64_t high = count + 1; starts_passed < high;) {
        uint64_t middle = (starts_passed + high) / 2;
        if (number_at(list, middle * ENTRY_BYTES, 4, &failed) <= offset)
            starts_passed = middle + 1;
        else
            high = middle;
    }
    if (starts_passed == 0 || starts_passed > count)
        return 0;
    uint64_t flags_at = number_at(list, starts_passed * ENTRY_BYTES - 4, 4, &failed);
    flags_at += magic == GO_1_18_MAGIC ? GO_1_18_FLAGS_OFFSET : GO_1_20_FLAGS_OFFSET;
    unsigned flags = (unsigned)number_at(list, flags_at, 1, &failed);
    return failed ? GO_WRITES_SP : flags & (GO_TOP_FRAME | GO_WRITES_SP);
}
