/* Sections and notes of an ELF file, through libelf. */
#include "elf_sections.h"

#include "compressed_section.h"
#include "debugdata.h"
#include "unwind/base/counters.h"

#include <stdlib.h>

static Elf *checked(Elf *elf)
{
    GElf_Ehdr header;
    if (elf && gelf_getehdr(elf, &header) && header.e_ident[EI_CLASS] == ELFCLASS64 &&
        header.e_ident[EI_DATA] == ELFDATA2LSB)
        return elf;
    elf_end(elf);
    return NULL;
}

/* The file is read, not mapped: if it were cut short meanwhile, a mapping would raise SIGBUS. */
Elf *elf_open_file(int descriptor)
{
    elf_version(EV_CURRENT);
    return checked(elf_begin(descriptor, ELF_C_READ, NULL));
}

Elf *elf_open_image(void *image, size_t size)
{
    elf_version(EV_CURRENT);
    return checked(elf_memory(image, size));
}

Elf_Scn *elf_section_named(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *found =
            gelf_getshdr(section, header) ? elf_strptr(elf, names, header->sh_name) : NULL;
        if (found && strcmp(found, name) == 0)
            return section;
    }
    return NULL;
}

/* The older form of compression: "ZLIB", then the size with its high byte first. */
static bool inflate_if_gnu(Elf_Scn *section, const Elf_Data *data)
{
    struct cursor header = cursor_over(data->d_buf, data->d_size);
    struct cursor magic = cursor_take(&header, strlen("ZLIB"));
    if (magic.failed || memcmp(magic.at, "ZLIB", strlen("ZLIB")) != 0)
        return true;
    return __builtin_bswap64(cursor_unsigned(&header, 8)) <= LARGEST_SECTION &&
           elf_compress_gnu(section, 0, 0) == 1;
}

struct cursor elf_section_bytes(Elf_Scn *section)
{
    const struct cursor damaged = {.failed = true};
    GElf_Shdr header;
    GElf_Chdr compression;
    if (!gelf_getshdr(section, &header) || header.sh_size > LARGEST_SECTION)
        return damaged;
    if (header.sh_flags & SHF_COMPRESSED &&
        (!gelf_getchdr(section, &compression) || compression.ch_size > LARGEST_SECTION ||
         elf_compress(section, 0, 0) != 1))
        return damaged;

    const Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !data->d_buf || !inflate_if_gnu(section, data) ||
        !(data = elf_getdata(section, NULL)) || !data->d_buf)
        return damaged;
    return cursor_over(data->d_buf, data->d_size);
}

void *elf_section_copy(Elf *elf, Elf_Scn *section, size_t *size)
{
    GElf_Shdr header;
    GElf_Chdr compression;
    void *copy;
    if (gelf_getshdr(section, &header) && header.sh_size <= LARGEST_SECTION &&
        gelf_getchdr(section, &compression) && compression.ch_size <= LARGEST_SECTION &&
        (copy = compressed_section_decode_zstd(elf, section))) {
        *size = compression.ch_size;
        return copy;
    }
    struct cursor bytes = elf_section_bytes(section);
    if (!cursor_left(&bytes) || !(copy = malloc(cursor_left(&bytes))))
        return NULL;
    *size = cursor_left(&bytes);
    return memcpy(copy, bytes.at, *size);
}

enum lookup elf_read_debugdata(Elf *elf, void **image, size_t *size)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_section_named(elf, ".gnu_debugdata", &header);
    if (!section)
        return LOOKUP_ABSENT;
    counters.decompressions++;
    struct cursor bytes = elf_section_bytes(section);
    return !bytes.failed &&
                   debugdata_decode(bytes.at, cursor_left(&bytes), image, size) == DEBUGDATA_OK
               ? LOOKUP_FOUND
               : LOOKUP_DAMAGED;
}

static struct cursor build_id_in_segments(Elf *elf)
{
    GElf_Phdr segment;
    struct cursor id = {0};
    for (int i = 0; !cursor_left(&id) && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_NOTE || segment.p_filesz > LARGEST_SECTION)
            continue;
        const Elf_Data *notes =
            elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_BYTE);
        if (notes)
            id = elf_notes_build_id(cursor_over(notes->d_buf, notes->d_size), segment.p_align);
    }
    return id;
}

bool elf_has_build_id(int descriptor, const struct file_identity *identity)
{
    Elf *elf = elf_open_file(descriptor);
    if (!elf)
        return false;
    /* A separate debug file keeps the section, but its segments may point anywhere. */
    GElf_Shdr header;
    Elf_Scn *section = elf_section_named(elf, ".note.gnu.build-id", &header);
    struct cursor id = section ? elf_notes_build_id(elf_section_bytes(section), header.sh_addralign)
                               : build_id_in_segments(elf);
    bool matches = cursor_left(&id) && cursor_left(&id) == identity->build_id_size &&
                   memcmp(id.at, identity->build_id, identity->build_id_size) == 0;
    elf_end(elf);
    return matches;
}
