/* Finds and checks the programs and libraries behind a core. */
#include "core_files.h"

#include "auxiliary_vector.h"
#include "unwind/base/array.h"
#include "unwind/base/memory.h"
#include "unwind/elf/elf_notes.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct cursor core_file_map(const char *path, struct stat *status)
{
    /* A core names devices too, and opening one can have effects. */
    struct cursor failure = {.failed = true};
    if (stat(path, status) != 0)
        return failure;
    if (!S_ISREG(status->st_mode)) {
        errno = S_ISDIR(status->st_mode) ? EISDIR : ESPIPE;
        return failure;
    }
    if (status->st_size == 0)
        return (struct cursor){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return failure;
    void *bytes = mmap(NULL, (size_t)status->st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    return bytes == MAP_FAILED ? failure : cursor_over(bytes, (size_t)status->st_size);
}

void core_file_unmap(struct cursor bytes)
{
    if (cursor_left(&bytes))
        munmap((void *)bytes.at, cursor_left(&bytes));
}

static struct cursor first_page_of(struct cursor bytes)
{
    return cursor_over(bytes.at,
                       cursor_left(&bytes) < MIN_PAGE_BYTES ? cursor_left(&bytes) : MIN_PAGE_BYTES);
}

/* Empty unless this starts an ELF file. */
static struct cursor program_headers_in(struct cursor page)
{
    Elf64_Ehdr header;
    if (cursor_left(&page) < sizeof header || memcmp(page.at, ELFMAG, SELFMAG) != 0)
        return (struct cursor){0};
    memcpy(&header, page.at, sizeof header);
    page = cursor_after(page, header.e_phoff);
    return cursor_take(&page, header.e_phnum * sizeof(Elf64_Phdr));
}

static void read_build_id(struct cursor page, struct file_identity *identity)
{
    Elf64_Phdr segment;
    for (struct cursor table = program_headers_in(page); cursor_left(&table);) {
        memcpy(&segment, table.at, sizeof segment);
        table = cursor_after(table, sizeof segment);
        struct cursor notes = cursor_after(page, segment.p_offset);
        struct cursor id =
            elf_notes_build_id(cursor_take(&notes, segment.p_filesz), segment.p_align);
        if (segment.p_type == PT_NOTE && cursor_left(&id)) {
            size_t size = cursor_left(&id) < BUILD_ID_MAX ? cursor_left(&id) : BUILD_ID_MAX;
            identity->build_id_size = (uint32_t)size;
            memcpy(identity->build_id, id.at, size);
            return;
        }
    }
}

static bool are_equal(struct cursor a, struct cursor b)
{
    return cursor_left(&a) == cursor_left(&b) && cursor_left(&a) &&
           memcmp(a.at, b.at, cursor_left(&a)) == 0;
}

/* Stripping changes the ELF header, but neither the build id nor the segments. A separate debug
 * file has the same build id, and no code. */
static bool is_same(const struct core_file *file, struct cursor kept, struct cursor found)
{
    if (!file->wanted.build_id_size)
        return are_equal(cursor_take(&kept, cursor_left(&found)), found);
    return are_equal(cursor_over(file->wanted.build_id, file->wanted.build_id_size),
                     cursor_over(file->found.build_id, file->found.build_id_size)) &&
           are_equal(program_headers_in(kept), program_headers_in(found));
}

static struct cursor page_in_core(const struct core_layout *layout, uintptr_t start)
{
    const struct core_segment *segment = core_layout_segment(layout, start);
    return segment ? first_page_of(cursor_after(segment->bytes, start - segment->start))
                   : (struct cursor){0};
}

/* Returns false for a file of data. */
static bool check(struct core_file *file, struct cursor kept)
{
    struct cursor headers = program_headers_in(kept);
    if (cursor_left(&kept) && !cursor_left(&headers))
        return false;
    struct stat status;
    struct cursor bytes = core_file_map(file->path, &status), found = first_page_of(bytes);
    read_build_id(kept, &file->wanted);
    read_build_id(found, &file->found);
    headers = program_headers_in(found);
    if (bytes.failed)
        file->state = CORE_FILE_MISSING;
    else if (!cursor_left(&kept))
        file->state = cursor_left(&headers) ? CORE_FILE_UNCHECKED : CORE_FILE_DIFFERENT;
    else
        file->state = is_same(file, kept, found) ? CORE_FILE_SAME : CORE_FILE_DIFFERENT;

    if (file->state == CORE_FILE_SAME || file->state == CORE_FILE_UNCHECKED) {
        file->bytes = bytes;
        file->found.inode = status.st_ino;
        return true;
    }
    core_file_unmap(bytes);
    return cursor_left(&kept) || file->is_program;
}

/* A file that was deleted may have been put back since. */
static char *path_of(const char *name)
{
    static const char mark[] = " (deleted)";
    size_t length = strlen(name);
    bool is_marked = length > strlen(mark) && strcmp(name + length - strlen(mark), mark) == 0;
    return strndup(name, is_marked ? length - strlen(mark) : length);
}

bool core_files_open(struct core_files *files, const struct core_layout *layout,
                     const char *program)
{
    *files = (struct core_files){.of_mapping = calloc(layout->file_count + 1, sizeof(size_t))};
    const struct mapping *of_program =
        core_layout_file(layout, auxiliary_vector_find(layout->auxiliary_vector, AT_PHDR));
    for (size_t i = 0; files->of_mapping && i < layout->file_count; i++) {
        const struct mapping *mapping = &layout->files[i];
        if (i > 0 && strcmp(mapping->name, mapping[-1].name) == 0 &&
            (mapping->offset || files->of_mapping[i - 1])) {
            files->of_mapping[i] = files->of_mapping[i - 1];
            continue;
        }
        if (mapping->offset)
            continue;
        struct core_file file = {.start = mapping->start};
        file.is_program = of_program && strcmp(mapping->name, of_program->name) == 0;
        file.path = program && file.is_program ? realpath(program, NULL) : path_of(mapping->name);
        if (file.path && check(&file, page_in_core(layout, mapping->start)) &&
            ARRAY_APPEND(files->files, files->count, file)) {
            files->of_mapping[i] = files->count;
        } else {
            core_file_unmap(file.bytes);
            free(file.path);
        }
    }
    return files->of_mapping != NULL;
}

void core_files_close(struct core_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        core_file_unmap(files->files[i].bytes);
        free(files->files[i].path);
    }
    free(files->files);
    free(files->of_mapping);
}
