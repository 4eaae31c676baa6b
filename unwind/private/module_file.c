/* Opens a module's files. */
#include "module_file.h"

#include "elf_sections.h"
#include "files.h"
#include "maps.h"
#include "modules.h"
#include "system_call.h"

#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#define DEBUG_ROOT "/usr/lib/debug"

__attribute__((format(printf, 2, 3))) static int open_if_same(const struct module *module,
                                                              const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);

    struct stat status;
    int descriptor = length < PATH_MAX ? file_open(path, &status) : -1;
    if (descriptor < 0 || (module->file.build_id_size ? elf_has_build_id(descriptor, &module->file)
                                                      : status.st_ino == module->file.inode))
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
    return open_if_same(module, "/proc/%ld/map_files/%" PRIxPTR "-%" PRIxPTR,
                        system_call(SYS_gettid), mapping->start, mapping->end);
}

int module_file_open(const struct module *module)
{
    if (module->path[0] == '[')
        return -1;
    /* The loader's name for a memfd, /proc/self/fd/N, works for as long as that stays open. */
    const char *other_name =
        module->is_program ? "/proc/thread-self/exe" : module_data_of(module)->loader_name;
    int descriptor = open_if_same(module, "%s", module->path);
    if (descriptor < 0)
        descriptor = open_if_same(module, "%s", other_name);
    return descriptor < 0 ? open_through_mapping(module) : descriptor;
}

static int open_by_build_id(const struct module *module)
{
    char hex[2 * BUILD_ID_MAX + 1];
    for (size_t i = 0; i < module->file.build_id_size; i++)
        snprintf(hex + 2 * i, sizeof "ff", "%02x", module->file.build_id[i]);
    return open_if_same(module, DEBUG_ROOT "/.build-id/%.2s/%s.debug", hex, hex + 2);
}

static int open_by_link(const struct module *module, Elf *elf)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_section_named(elf, ".gnu_debuglink", &header);
    const char *slash = strrchr(module->path, '/');
    if (!section || !slash)
        return -1;
    struct cursor link = elf_section_bytes(section);
    struct cursor name = cursor_until(&link, '\0');

    static const char *const places[][2] = {{"", ""}, {"", "/.debug"}, {DEBUG_ROOT, ""}};
    int descriptor = -1;
    for (size_t i = 0; i < sizeof places / sizeof *places && descriptor < 0 && !name.failed; i++)
        descriptor = open_if_same(module, "%s%.*s%s/%s", places[i][0], (int)(slash - module->path),
                                  module->path, places[i][1], (const char *)name.at);
    return descriptor;
}

int module_file_open_separate(const struct module *module)
{
    if (!module->file.build_id_size)
        return -1;
    int separate = open_by_build_id(module);
    int own = separate < 0 ? module_file_open(module) : -1;
    if (own >= 0) {
        Elf *elf = elf_open_file(own);
        separate = elf ? open_by_link(module, elf) : -1;
        elf_end(elf);
        file_close(own);
    }
    return separate;
}
