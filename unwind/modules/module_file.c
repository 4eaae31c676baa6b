/* Opens a module's files. */
#include "module_file.h"

#include "modules.h"
#include "unwind/base/files.h"
#include "unwind/elf/debug_paths.h"
#include "unwind/elf/section_contents.h"
#include "unwind/space/maps.h"

static int keep_if_same(const struct module *module, int descriptor)
{
    struct stat status = {0};
    if (descriptor < 0)
        return descriptor;
    fstat(descriptor, &status);
    struct elf_file file = {.inode = status.st_ino};
    if (module->file.build_id_size)
        elf_file_open_unmapped(&file, descriptor);
    bool is_same = elf_file_has_identity(&file, &module->file);
    elf_file_close(&file);
    if (is_same)
        return descriptor;
    file_close(descriptor);
    return -1;
}

static int open_if_same(const struct module *module, const char *path)
{
    return keep_if_same(module, file_open(path, &(struct stat){0}));
}

static int open_through_mapping(const struct module *module)
{
    bool is_current = !space_is_own() || process_maps_refresh();
    const struct mapping *mapping = is_current ? maps_find(&process_maps, module->start) : NULL;
    return mapping ? keep_if_same(module, current_space->open_file(current_space, mapping)) : -1;
}

int module_file_open(const struct module *module)
{
    if (module->path[0] == '[')
        return -1;
    if (!space_is_own())
        return open_through_mapping(module);
    /* The loader's name for a memfd, /proc/self/fd/N, works for as long as that stays open. */
    const char *other_name =
        module->is_program ? "/proc/thread-self/exe" : module_data_of(module)->loader_name;
    int descriptor = open_if_same(module, module->path);
    if (descriptor < 0)
        descriptor = open_if_same(module, other_name);
    return descriptor < 0 ? open_through_mapping(module) : descriptor;
}

static int open_by_build_id(const struct module *module)
{
    char path[PATH_MAX];
    return debug_path_by_build_id(path, module->file.build_id, module->file.build_id_size)
               ? open_if_same(module, path)
               : -1;
}

static int open_by_link(const struct module *module, struct elf_file *file)
{
    struct cursor link =
        section_contents(file, elf_file_section(file, ".gnu_debuglink", NULL), PATH_MAX);
    struct cursor name = cursor_until(&link, '\0');

    char path[PATH_MAX];
    int descriptor = -1;
    for (size_t folder = 0; folder < DEBUG_LINK_FOLDERS && descriptor < 0 && !name.failed; folder++)
        if (debug_path_by_link(path, module->path, (const char *)name.at, folder))
            descriptor = open_if_same(module, path);
    return descriptor;
}

int module_file_open_separate(const struct module *module)
{
    if (!module->file.build_id_size)
        return -1;
    int separate = open_by_build_id(module);
    int own = separate < 0 ? module_file_open(module) : -1;
    if (own >= 0) {
        struct elf_file file;
        separate = elf_file_open_unmapped(&file, own) ? open_by_link(module, &file) : -1;
        elf_file_close(&file);
        file_close(own);
    }
    return separate;
}
