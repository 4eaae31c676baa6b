/* Rearranges .debug_frame so that it compresses well. A linker leaves a CIE for each object file
 * and the FDEs of discarded functions. Here equal CIEs become one, and FDEs with equal rules become
 * neighbours. A section with anything unusual in it is embedded as it is. */
#include "embed.h"

#include "unwind/base/cursor.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIELD_SIZE = 4,               /* of an entry's length, and of its CIE pointer */
    HEADER_SIZE = 2 * FIELD_SIZE, /* those two */
};

struct frame_entry {
    const uint8_t *bytes;
    size_t size;

    /* For an FDE. */
    size_t rules_at; /* what follows its address range */
    uint64_t address;
    uint32_t cie_offset;
    const struct frame_entry *cie;
};

/* An augmentation can make an FDE depend on where it lies; version 4 can change its layout. */
static bool is_plain_cie(const struct frame_entry *cie, size_t address_size)
{
    const uint8_t *body = cie->bytes + HEADER_SIZE;
    if (cie->size < HEADER_SIZE + 4 || body[1] != '\0')
        return false;
    return body[0] < 4 || (body[2] == address_size && body[3] == 0);
}

static bool split(const struct input_elf *input, const struct byte_sink *section,
                  struct byte_sink *cies, struct byte_sink *fdes)
{
    for (struct cursor rest = cursor_over(section->bytes, section->size); cursor_left(&rest);) {
        struct frame_entry entry = {.bytes = rest.at,
                                    .rules_at = HEADER_SIZE + 2 * input->address_size};
        struct cursor body = cursor_take(&rest, cursor_u32(&rest));
        entry.size = (size_t)(rest.at - entry.bytes);
        entry.cie_offset = cursor_u32(&body);
        bool is_cie = entry.cie_offset == DW_CIE_ID_32;
        if (!is_cie) {
            entry.address = cursor_unsigned(&body, input->address_size);
            cursor_take(&body, input->address_size);
        }
        if (body.failed || (is_cie && !is_plain_cie(&entry, input->address_size)))
            return false;
        if (is_cie || input_is_code(input, entry.address))
            sink_bytes(is_cie ? cies : fdes, &entry, sizeof entry);
    }
    return !cies->failed && !fdes->failed;
}

static int compare_offsets(const void *a, const void *b)
{
    const struct frame_entry *x = a, *y = b;
    return order_of((uintptr_t)x->bytes, (uintptr_t)y->bytes);
}

static bool find_cies(const struct byte_sink *section, const struct byte_sink *cies,
                      struct frame_entry *fdes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (fdes[i].cie_offset >= section->size || cies->size == 0)
            return false;
        struct frame_entry key = {.bytes = section->bytes + fdes[i].cie_offset};
        fdes[i].cie = bsearch(&key, cies->bytes, SINK_COUNT(cies, struct frame_entry), sizeof key,
                              compare_offsets);
        if (!fdes[i].cie)
            return false;
    }
    return true;
}

static int compare_from(const struct frame_entry *x, const struct frame_entry *y, size_t start)
{
    if (x->size != y->size)
        return order_of(x->size, y->size);
    return x == y ? 0 : memcmp(x->bytes + start, y->bytes + start, x->size - start);
}

static int compare_fdes(const void *a, const void *b)
{
    const struct frame_entry *x = a, *y = b;
    int order = compare_from(x->cie, y->cie, 0);
    if (!order)
        order = compare_from(x, y, x->rules_at);
    return order ? order : order_of(x->address, y->address);
}

static void join(const struct frame_entry *fdes, size_t count, struct byte_sink *out)
{
    size_t cie_offset = 0;
    for (size_t i = 0; i < count; i++) {
        const struct frame_entry *fde = &fdes[i];
        if (i == 0 || compare_from(fde[-1].cie, fde->cie, 0) != 0) {
            cie_offset = out->size;
            sink_bytes(out, fde->cie->bytes, fde->cie->size);
        }
        sink_bytes(out, fde->bytes, FIELD_SIZE);
        sink_integer(out, cie_offset, FIELD_SIZE);
        sink_bytes(out, fde->bytes + HEADER_SIZE, fde->size - HEADER_SIZE);
    }
}

static void rearrange(const struct input_elf *input, struct byte_sink *section)
{
    struct byte_sink cies = {0}, array = {0};
    bool understood = !section->failed && split(input, section, &cies, &array);
    struct frame_entry *fdes = (struct frame_entry *)array.bytes;
    size_t count = SINK_COUNT(&array, struct frame_entry);
    if (understood && find_cies(section, &cies, fdes, count)) {
        struct byte_sink out = {0};
        sink_sort(&array, sizeof *fdes, compare_fdes);
        join(fdes, count, &out);
        sink_free(section);
        *section = out;
    }
    sink_free(&cies);
    sink_free(&array);
}

void embed_frames(struct input_elf *input, struct elf_writer *writer)
{
    struct byte_sink section = input_copy_debug_section(input, "frame");
    rearrange(input, &section);
    input->report->frame_size = section.size;
    elf_writer_take(writer, ".debug_frame", input->address_size, &section);
}
