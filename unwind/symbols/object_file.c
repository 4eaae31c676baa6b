/* Opens ELF files with libelf, and tells them apart. */
#include "object_file.h"

#include "unwind/base/array.h"
#include "unwind/elf/compressed_section.h"
#include "unwind/elf/debugdata.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

static bool keep_if_elf(struct object_file *file)
{
    if (elf_kind(file->elf) == ELF_K_ELF)
        return true;
    object_file_close(file);
    return false;
}

bool object_file_open_descriptor(struct object_file *file, int descriptor, const char *path)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    elf_version(EV_CURRENT);
    *file = (struct object_file){
        .elf = elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL),
        .path = path ? realpath(path, NULL) : NULL,
        .inode = status.st_ino,
    };
    elf_cntl(file->elf, ELF_C_FDREAD);
    return keep_if_elf(file);
}

bool object_file_open(struct object_file *file, const char *path)
{
    /* Without O_NONBLOCK, a FIFO that has taken the file's place would block for ever. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    bool opened = object_file_open_descriptor(file, descriptor, path);
    close(descriptor);
    return opened;
}

static bool adopt_image(struct object_file *file, void *image, size_t size)
{
    elf_version(EV_CURRENT);
    *file = (struct object_file){.elf = elf_memory(image, size), .image = image};
    return keep_if_elf(file);
}

bool object_file_open_copy(struct object_file *file, const void *image, size_t size)
{
    void *copy = size ? malloc(size) : NULL;
    return copy && adopt_image(file, memcpy(copy, image, size), size);
}

/* Every process of this word size has the same vDSO. Its section headers come last. */
bool object_file_open_vdso(struct object_file *file)
{
    const Elf64_Ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    return header && object_file_open_copy(file, header,
                                           header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr));
}

bool object_file_open_embedded(struct object_file *file, const struct object_file *parent)
{
    Elf_Data *data = elf_rawdata(object_file_section(parent, ".gnu_debugdata"), NULL);
    void *image;
    size_t size;
    return data && debugdata_decode(data->d_buf, data->d_size, &image, &size) == DEBUGDATA_OK &&
           adopt_image(file, image, size);
}

void object_file_close(struct object_file *file)
{
    elf_end(file->elf);
    for (size_t i = 0; i < file->inflated_count; i++)
        free(file->inflated[i]);
    free(file->inflated);
    free(file->image);
    free(file->path);
    *file = (struct object_file){0};
}

struct build_id object_file_build_id(const struct object_file *file)
{
    const void *bytes = NULL;
    ssize_t size = file->elf ? dwelf_elf_gnu_build_id(file->elf, &bytes) : 0;
    return (struct build_id){bytes, size > 0 ? (size_t)size : 0};
}

static size_t kept_size(struct build_id id)
{
    return id.size < BUILD_ID_MAX ? id.size : BUILD_ID_MAX;
}

bool object_file_has_build_id(const struct object_file *file, struct build_id id)
{
    struct build_id own = object_file_build_id(file);
    return own.size && kept_size(own) == kept_size(id) &&
           memcmp(own.bytes, id.bytes, kept_size(id)) == 0;
}

bool object_file_has_identity(const struct object_file *file, const struct file_identity *identity)
{
    if (identity->build_id_size)
        return object_file_has_build_id(
            file, (struct build_id){identity->build_id, identity->build_id_size});
    return identity->inode && identity->inode == file->inode;
}

Elf_Scn *object_file_section(const struct object_file *file, const char *name)
{
    size_t names;
    if (elf_getshdrstrndx(file->elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
            continue;
        const char *own_name = elf_strptr(file->elf, names, header.sh_name);
        if (own_name && strcmp(own_name, name) == 0)
            return section;
    }
    return NULL;
}

static void *inflate_zlib(const void *bytes, size_t size, size_t inflated_size)
{
    enum {
        BEST_DEFLATE_RATIO = 1032
    };
    if (inflated_size / BEST_DEFLATE_RATIO > size)
        return NULL;
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    void *inflated = decompressor ? malloc(inflated_size) : NULL;
    if (inflated && libdeflate_zlib_decompress(decompressor, bytes, size, inflated, inflated_size,
                                               NULL) != LIBDEFLATE_SUCCESS) {
        free(inflated);
        inflated = NULL;
    }
    libdeflate_free_decompressor(decompressor);
    return inflated;
}

/* elf_compress would use zlib, which then takes most of the time of a short report. */
void object_file_inflate(struct object_file *file, Elf_Scn *section)
{
    void *bytes = NULL;
    if (!section || !ARRAY_APPEND(file->inflated, file->inflated_count, bytes))
        return;
    bytes = compressed_section_decode(file->elf, section, ELFCOMPRESS_ZLIB, inflate_zlib);
    file->inflated[file->inflated_count - 1] =
        bytes ? bytes : compressed_section_decode_zstd(file->elf, section);
}

bool object_file_is_relocatable(const struct object_file *file)
{
    GElf_Ehdr header;
    return gelf_getehdr(file->elf, &header) && header.e_type == ET_REL;
}
