/* Lists the methods that a DEX file defines, and finds the one that holds an address. */
#include "dex_file.h"
#include "dex_layout.h"

#include <stdlib.h>

static bool read_code(const struct shake_dex *dex, struct dex_method *method,
                      struct shake_format_error *error)
{
    struct cursor cursor = dex_cursor(dex, method->code_offset);
    const uint8_t *header = cursor_bytes(&cursor, CODE_HEADER_BYTES);
    uint32_t units = header ? load_u32(header + CODE_UNITS) : 0;
    const void *code = cursor_bytes(&cursor, 2 * (size_t)units);
    if (!header || !code || method->code_offset % 4 != 0)
        return dex_refuse(dex, error, method->code_offset,
                          "a method's code is misaligned or runs past the end of the file");

    method->debug_offset = load_u32(header + CODE_DEBUG_INFO);
    method->public.code = code;
    method->public.code_units = units;
    method->public.registers = load_u16(header + CODE_REGISTERS);
    method->public.argument_registers = load_u16(header + CODE_ARGUMENT_REGISTERS);
    if (method->public.argument_registers > method->public.registers)
        return dex_refuse_at(dex, error, header, "a method has more arguments than registers");
    return true;
}

static bool read_methods(struct shake_dex *dex, struct cursor *cursor, uint32_t class_index,
                         uint32_t first, uint32_t count, struct shake_format_error *error)
{
    uint32_t id = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *start = cursor->at;
        struct dex_method method = {.public.class_index = class_index};
        method.public.index_in_class = first + i;
        method.public.id = id += cursor_uleb32(cursor);
        method.public.access_flags = cursor_uleb32(cursor);
        method.code_offset = cursor_uleb32(cursor);
        if (cursor->failed || id >= dex->method_ids.count || method.code_offset >= dex->size)
            return dex_refuse_at(dex, error, start, "a class's list of methods is damaged");
        if (method.code_offset) {
            if (!read_code(dex, &method, error))
                return false;
            dex->by_address[dex->code_count++] =
                (uint64_t)method.code_offset << 32 | dex->method_count;
        }
        dex->methods[dex->method_count++] = method;
    }
    return true;
}

/* No member is defined twice, so the identifier tables bound the work for all classes together. */
static bool read_class(struct shake_dex *dex, uint32_t class_index, uint64_t *fields_so_far,
                       struct shake_format_error *error)
{
    uint32_t offset = dex_class_data(dex, class_index);
    if (!offset)
        return true;
    if (offset >= dex->size)
        return dex_refuse_at(dex, error, dex->classes.entries + (size_t)class_index * CLASS_BYTES,
                             "a class's members lie past the end of the file");

    struct cursor cursor = dex_cursor(dex, offset);
    uint64_t fields = cursor_uleb32(&cursor);
    fields += cursor_uleb32(&cursor);
    uint32_t direct = cursor_uleb32(&cursor);
    uint32_t virtual = cursor_uleb32(&cursor);
    *fields_so_far += fields;
    if (*fields_so_far > dex->fields.count ||
        (uint64_t)dex->method_count + direct + virtual > dex->method_ids.count)
        return dex_refuse(dex, error, offset, "a class defines more members than the file names");

    for (uint64_t i = 0; i < 2 * fields; i++)
        cursor_uleb32(&cursor);
    if (cursor.failed)
        return dex_refuse(dex, error, offset, "a class's list of fields is damaged");
    return read_methods(dex, &cursor, class_index, 0, direct, error) &&
           read_methods(dex, &cursor, class_index, direct, virtual, error);
}

static void sift_down(uint64_t *keys, size_t parent, size_t count)
{
    uint64_t key = keys[parent];
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        child += child + 1 < count && keys[child] < keys[child + 1];
        if (key >= keys[child])
            break;
        keys[parent] = keys[child];
    }
    keys[parent] = key;
}

/* A heapsort, because glibc's qsort calls malloc. */
static void sort_keys(uint64_t *keys, size_t count)
{
    for (size_t i = count / 2; i-- > 0;)
        sift_down(keys, i, count);
    while (count > 1) {
        uint64_t largest = keys[0];
        keys[0] = keys[--count];
        keys[count] = largest;
        sift_down(keys, 0, count);
    }
}

size_t dex_index_size(const struct shake_dex *dex)
{
    return dex->method_ids.count * (sizeof *dex->methods + sizeof *dex->by_address);
}

bool dex_build_index(struct shake_dex *dex, void *storage, struct shake_format_error *error)
{
    dex->methods = storage;
    dex->by_address = (uint64_t *)(dex->methods + dex->method_ids.count);
    if (!dex_check_ids(dex, error))
        return false;
    uint64_t fields = 0;
    for (uint32_t i = 0; i < dex->classes.count; i++)
        if (!read_class(dex, i, &fields, error))
            return false;
    sort_keys(dex->by_address, dex->code_count);
    return true;
}

struct shake_dex *shake_dex_open(const void *bytes, size_t size, size_t header_offset,
                                 struct shake_format_error *error)
{
    struct shake_dex header;
    if (!dex_read_header(&header, bytes, size, header_offset, error))
        return NULL;
    struct shake_dex *dex = malloc(sizeof *dex + dex_index_size(&header));
    if (!dex) {
        refuse(error, header_offset, OUT_OF_MEMORY);
        return NULL;
    }
    *dex = header;
    if (dex_build_index(dex, dex + 1, error))
        return dex;
    free(dex);
    return NULL;
}

void shake_dex_close(struct shake_dex *dex)
{
    free(dex);
}

const struct shake_dex_method *shake_dex_method(const struct shake_dex *dex, size_t index)
{
    return index < dex->method_count ? &dex->methods[index].public : NULL;
}

/* The number of code items that start before `offset`. */
static size_t count_code_before(const struct shake_dex *dex, uint64_t offset)
{
    size_t low = 0, high = dex->code_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (dex->by_address[middle] >> 32 < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct shake_dex_method *shake_dex_method_at(const struct shake_dex *dex, const void *address,
                                                   uint32_t *pc)
{
    size_t before = count_code_before(dex, (uintptr_t)address - (uintptr_t)dex->base);
    if (before == 0)
        return NULL;
    size_t first_user = count_code_before(dex, dex->by_address[before - 1] >> 32);
    const struct shake_dex_method *method =
        &dex->methods[(uint32_t)dex->by_address[first_user]].public;
    uintptr_t units = ((uintptr_t)address - (uintptr_t)method->code) / 2;
    if (units >= method->code_units)
        return NULL;
    *pc = (uint32_t)units;
    return method;
}
