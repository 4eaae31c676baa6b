/* Opens a module's files. */
#include "module_file.h"

#include "maps.h"
#include "modules.h"
#include "system_call.h"
#include "unwind/base/files.h"
#include "unwind/elf/debug_paths.h"
#include "unwind/elf/section_contents.h"

#include <inttypes.h>
#include <stdio.h>

static int open_if_same(const struct module *module, const char *path)
{
    struct stat status;
    int descriptor = file_open(path, &status);
    if (descriptor < 0)
        return descriptor;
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

/* The kernel lets only privileged processes in here. */
static int open_through_mapping(const struct module *module)
{
    const struct mapping *mapping =
        process_maps_refresh() ? maps_find(&process_maps, module->start) : NULL;
    if (!mapping)
        return -1;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/proc/%ld/map_files/%" PRIxPTR "-%" PRIxPTR,
             system_call(SYS_gettid), mapping->start, mapping->end);
    return open_if_same(module, path);
}

int module_file_open(const struct module *module)
{
    if (module->path[0] == '[')
        return -1;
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
