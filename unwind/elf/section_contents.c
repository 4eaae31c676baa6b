/* Inflates sections with libdeflate and libzstd. libelf's own zlib would take most of the time of a
 * short report, and libelf knows zstd only from 0.189, and then only if it was built with it. */
#include "section_contents.h"

#include "unwind/base/array.h"

#include <libdeflate.h>
#include <zstd.h>

enum {
    /* ELFCOMPRESS_ZSTD, which <elf.h> has from glibc 2.37. */
    COMPRESSED_WITH_ZSTD = 2,
    /* Neither format can do better, so a larger claim is a lie that must not be allocated for. */
    BEST_DEFLATE_RATIO = 1032,
    BEST_ZSTD_RATIO = 32768,
};

static bool inflate_into(void *plain, const GElf_Chdr *claim, struct cursor packed)
{
    if (claim->ch_type == COMPRESSED_WITH_ZSTD)
        return ZSTD_decompress(plain, claim->ch_size, packed.at, cursor_left(&packed)) ==
               claim->ch_size;
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    bool is_whole = decompressor && claim->ch_type == ELFCOMPRESS_ZLIB &&
                    libdeflate_zlib_decompress(decompressor, packed.at, cursor_left(&packed), plain,
                                               claim->ch_size, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(decompressor);
    return is_whole;
}

/* Passes over the header of a compressed section. Returns false if the section is a plain one. */
static bool read_claim(const struct elf_file *file, Elf_Scn *section, const GElf_Shdr *header,
                       struct cursor *bytes, GElf_Chdr *claim)
{
    if (header->sh_flags & SHF_COMPRESSED) {
        cursor_take(bytes, gelf_getchdr(section, claim)
                               ? gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT)
                               : UINT64_MAX);
        return true;
    }
    /* GNU's older form is "ZLIB", then the size with its high byte first. That byte is 0. */
    static const char magic[] = "ZLIB";
    if (header->sh_flags & SHF_ALLOC || cursor_left(bytes) < sizeof magic ||
        memcmp(bytes->at, magic, sizeof magic) != 0 || header->sh_flags & SHF_STRINGS)
        return false;
    cursor_take(bytes, strlen(magic));
    *claim = (GElf_Chdr){ELFCOMPRESS_ZLIB, .ch_size = __builtin_bswap64(cursor_unsigned(bytes, 8))};
    return true;
}

struct cursor section_contents(struct elf_file *file, Elf_Scn *section, size_t limit)
{
    const struct cursor damaged = {.failed = true};
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_size > limit)
        return damaged;
    Elf_Data *raw = elf_rawdata(section, NULL), *converted = elf_getdata(section, NULL);
    if (!raw || !raw->d_buf || !converted)
        return damaged;
    struct cursor bytes = cursor_over(raw->d_buf, raw->d_size);
    GElf_Chdr claim = {0};
    if (!read_claim(file, section, &header, &bytes, &claim))
        return bytes;

    size_t ratio = claim.ch_type == COMPRESSED_WITH_ZSTD ? BEST_ZSTD_RATIO : BEST_DEFLATE_RATIO;
    if (bytes.failed || claim.ch_size > limit || claim.ch_size / ratio > cursor_left(&bytes))
        return damaged;
    void *plain = malloc(claim.ch_size);
    if (!plain || !inflate_into(plain, &claim, bytes) ||
        !ARRAY_APPEND(file->inflated, file->inflated_count, plain)) {
        free(plain);
        return damaged;
    }
    raw->d_buf = converted->d_buf = plain;
    raw->d_size = converted->d_size = header.sh_size = claim.ch_size;
    raw->d_type = converted->d_type = ELF_T_BYTE;
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    gelf_update_shdr(section, &header);
    return cursor_over(plain, claim.ch_size);
}
