/* Opens ELF files with libelf, and tells them apart. */
#include "elf_file.h"

#include "debugdata.h"
#include "elf_notes.h"
#include "section_contents.h"
#include "unwind/base/counters.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

static bool keep_if_elf(struct elf_file *file)
{
    if (elf_kind(file->elf) == ELF_K_ELF)
        return true;
    elf_file_close(file);
    return false;
}

bool elf_file_open_descriptor(struct elf_file *file, int descriptor, const char *path)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    elf_version(EV_CURRENT);
    *file = (struct elf_file){
        .elf = elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL),
        .path = path ? realpath(path, NULL) : NULL,
        .inode = status.st_ino,
    };
    elf_cntl(file->elf, ELF_C_FDREAD);
    return keep_if_elf(file);
}

bool elf_file_open(struct elf_file *file, const char *path)
{
    /* Without O_NONBLOCK, a FIFO that has taken the file's place would block for ever. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    bool opened = elf_file_open_descriptor(file, descriptor, path);
    close(descriptor);
    return opened;
}

bool elf_file_open_unmapped(struct elf_file *file, int descriptor)
{
    elf_version(EV_CURRENT);
    *file = (struct elf_file){.elf = elf_begin(descriptor, ELF_C_READ, NULL)};
    return keep_if_elf(file);
}

bool elf_file_open_in_place(struct elf_file *file, void *image, size_t size)
{
    elf_version(EV_CURRENT);
    *file = (struct elf_file){.elf = elf_memory(image, size), .image_size = size};
    return keep_if_elf(file);
}

static bool adopt_image(struct elf_file *file, void *image, size_t size)
{
    if (elf_file_open_in_place(file, image, size))
        file->image = image;
    else
        free(image);
    return file->elf != NULL;
}

bool elf_file_open_copy(struct elf_file *file, const void *image, size_t size)
{
    void *copy = size ? malloc(size) : NULL;
    return copy && adopt_image(file, memcpy(copy, image, size), size);
}

/* Every process of this word size has the same vDSO. Its section headers come last. */
bool elf_file_open_vdso(struct elf_file *file)
{
    const Elf64_Ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    return header &&
           elf_file_open_copy(file, header, header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr));
}

enum lookup elf_file_open_embedded(struct elf_file *file, const struct elf_file *parent)
{
    Elf_Scn *section = elf_file_section(parent, ".gnu_debugdata", NULL);
    if (!section)
        return LOOKUP_ABSENT;
    counters.decompressions++;
    Elf_Data *data = elf_rawdata(section, NULL);
    void *image;
    size_t size;
    return data && debugdata_decode(data->d_buf, data->d_size, &image, &size) == DEBUGDATA_OK &&
                   adopt_image(file, image, size)
               ? LOOKUP_FOUND
               : LOOKUP_DAMAGED;
}

void elf_file_close(struct elf_file *file)
{
    elf_end(file->elf);
    for (size_t i = 0; i < file->inflated_count; i++)
        free(file->inflated[i]);
    free(file->inflated);
    free(file->image);
    free(file->path);
    *file = (struct elf_file){0};
}

static struct cursor build_id_at(Elf *elf, uint64_t offset, uint64_t size, uint64_t alignment)
{
    const Elf_Data *notes = size <= LARGEST_SECTION
                                ? elf_getdata_rawchunk(elf, (int64_t)offset, size, ELF_T_BYTE)
                                : NULL;
    return elf_notes_build_id(cursor_over(notes ? notes->d_buf : NULL, notes ? size : 0),
                              alignment);
}

/* A separate debug file keeps the sections, but its segments may point anywhere. A file that was
 * stripped of its sections has only segments. */
struct build_id elf_file_build_id(const struct elf_file *file)
{
    struct cursor id = {0};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; !id.at && (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE)
            id = build_id_at(file->elf, header.sh_offset, header.sh_size, header.sh_addralign);
    GElf_Phdr segment;
    for (int i = 0; !id.at && gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_NOTE)
            id = build_id_at(file->elf, segment.p_offset, segment.p_filesz, segment.p_align);
    return (struct build_id){id.at, cursor_left(&id)};
}

static size_t kept_size(struct build_id id)
{
    return id.size < BUILD_ID_MAX ? id.size : BUILD_ID_MAX;
}

bool elf_file_has_build_id(const struct elf_file *file, struct build_id id)
{
    struct build_id own = elf_file_build_id(file);
    return own.bytes && own.size && kept_size(own) == kept_size(id) &&
           memcmp(own.bytes, id.bytes, kept_size(id)) == 0;
}

bool elf_file_has_identity(const struct elf_file *file, const struct file_identity *identity)
{
    if (identity->build_id_size)
        return elf_file_has_build_id(
            file, (struct build_id){identity->build_id, identity->build_id_size});
    return identity->inode && identity->inode == file->inode;
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(file->elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr unasked;
        const GElf_Shdr *own = gelf_getshdr(section, header ? header : &unasked);
        const char *own_name = own ? elf_strptr(file->elf, names, own->sh_name) : NULL;
        if (own_name && strcmp(own_name, name) == 0 &&
            (header || (own->sh_type != SHT_NOBITS && own->sh_size)))
            return section;
    }
    return NULL;
}

Elf_Scn *elf_file_debug_section(const struct elf_file *file, const char *kind)
{
    char name[sizeof ".zdebug_str_offsets"];
    snprintf(name, sizeof name, ".debug_%s", kind);
    Elf_Scn *section = elf_file_section(file, name, NULL);
    snprintf(name, sizeof name, ".zdebug_%s", kind);
    return section ? section : elf_file_section(file, name, NULL);
}

bool elf_file_is_relocatable(const struct elf_file *file)
{
    GElf_Ehdr header;
    return gelf_getehdr(file->elf, &header) && header.e_type == ET_REL;
}
