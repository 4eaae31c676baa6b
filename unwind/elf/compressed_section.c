/* Makes libelf show a compressed section as a plain one. */
#include "compressed_section.h"

#include <stdlib.h>
#include <zstd.h>

enum {
    /* ELFCOMPRESS_ZSTD, which <elf.h> has from glibc 2.37. */
    COMPRESSED_WITH_ZSTD = 2,
    /* A block of four bytes can stand for 128 KiB. A larger claim must not be allocated for. */
    BEST_ZSTD_RATIO = 32768,
};

void *compressed_section_decode(Elf *elf, Elf_Scn *section, GElf_Word type, section_decoder *decode)
{
    GElf_Shdr header;
    GElf_Chdr compression;
    if (!gelf_getshdr(section, &header) || !gelf_getchdr(section, &compression) ||
        compression.ch_type != type || compression.ch_size == 0)
        return NULL;
    Elf_Data *raw = elf_rawdata(section, NULL), *converted = elf_getdata(section, NULL);
    size_t prefix = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
    if (!raw || !converted || raw->d_size < prefix)
        return NULL;
    void *bytes = decode((char *)raw->d_buf + prefix, raw->d_size - prefix, compression.ch_size);
    if (!bytes)
        return NULL;
    raw->d_buf = converted->d_buf = bytes;
    raw->d_size = converted->d_size = header.sh_size = compression.ch_size;
    raw->d_type = converted->d_type = ELF_T_BYTE;
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    gelf_update_shdr(section, &header);
    return bytes;
}

static void *decode_zstd(const void *bytes, size_t size, size_t decoded_size)
{
    void *decoded = decoded_size / BEST_ZSTD_RATIO <= size ? malloc(decoded_size) : NULL;
    if (decoded && ZSTD_decompress(decoded, decoded_size, bytes, size) == decoded_size)
        return decoded;
    free(decoded);
    return NULL;
}

void *compressed_section_decode_zstd(Elf *elf, Elf_Scn *section)
{
    return compressed_section_decode(elf, section, COMPRESSED_WITH_ZSTD, decode_zstd);
}
