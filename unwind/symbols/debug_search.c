/* Looks for debug files by build id, by name and on debuginfod servers, and checks each one. */
#include "debug_search.h"

#include "unwind/elf/debug_paths.h"

#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <lzma.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A file must have the build id, or where there is none, the checksum of a debug link. */
struct wanted {
    struct build_id id;
    uint32_t checksum;
};

static bool keep_if_wanted(struct elf_file *file, const struct wanted *wanted)
{
    size_t size = 0;
    const char *bytes = elf_rawfile(file->elf, &size);
    bool matches = wanted->id.size
                       ? elf_file_has_build_id(file, wanted->id)
                       : lzma_crc32((const uint8_t *)bytes, size, 0) == wanted->checksum;
    if (!matches)
        elf_file_close(file);
    return matches;
}

static bool try_path(struct elf_file *found, const struct wanted *wanted, const char *path)
{
    return elf_file_open(found, path) && keep_if_wanted(found, wanted);
}

static bool try_build_id(struct elf_file *found, struct build_id id)
{
    char path[PATH_MAX];
    return debug_path_by_build_id(path, id.bytes, id.size) &&
           try_path(found, &(struct wanted){.id = id}, path);
}

/* The client library brings libcurl and a TLS library with it, so it is loaded only on demand. */
static bool try_debuginfod(struct elf_file *found, struct build_id id)
{
    const char *servers = secure_getenv("DEBUGINFOD_URLS");
    if (!id.size || !servers || !*servers)
        return false;
    void *library = dlopen("libdebuginfod.so.1", RTLD_LAZY | RTLD_NODELETE);
    if (!library)
        return false;
    void *(*begin)(void) = dlsym(library, "debuginfod_begin");
    int (*find)(void *, const uint8_t *, int, char **) =
        dlsym(library, "debuginfod_find_debuginfo");
    void (*end)(void *) = dlsym(library, "debuginfod_end");

    bool opened = false;
    void *client = begin && find && end ? begin() : NULL;
    if (client) {
        char *path = NULL;
        int descriptor = find(client, id.bytes, (int)id.size, &path);
        if (descriptor >= 0) {
            opened = elf_file_open_descriptor(found, descriptor, path);
            close(descriptor);
        }
        free(path);
        end(client);
    }
    dlclose(library);
    return opened && keep_if_wanted(found, &(struct wanted){.id = id});
}

static bool try_debug_link(struct elf_file *found, const struct elf_file *module,
                           struct build_id id)
{
    struct wanted wanted = {.id = id};
    const char *name = module->path ? dwelf_elf_gnu_debuglink(module->elf, &wanted.checksum) : NULL;
    char path[PATH_MAX];
    for (size_t folder = 0; name && folder < DEBUG_LINK_FOLDERS; folder++)
        if (debug_path_by_link(path, module->path, name, folder) && try_path(found, &wanted, path))
            return true;
    return false;
}

bool debug_search_split(struct elf_file *found, const struct elf_file *module, struct build_id id)
{
    return try_build_id(found, id) || try_debug_link(found, module, id) ||
           try_debuginfod(found, id);
}

/* A relative name counts from the folder of the file that has it. */
static bool try_name(struct elf_file *found, const char *owner, const char *name,
                     struct build_id id)
{
    struct wanted wanted = {.id = id};
    if (name[0] == '/')
        return try_path(found, &wanted, name);
    char path[PATH_MAX];
    return owner &&
           snprintf(path, sizeof path, "%.*s/%s", (int)(strrchr(owner, '/') - owner), owner, name) <
               PATH_MAX &&
           try_path(found, &wanted, path);
}

bool debug_search_shared(struct elf_file *found, const struct elf_file *debug, const char *name,
                         struct build_id id)
{
    return try_name(found, debug->path, name, id) || try_build_id(found, id) ||
           try_debuginfod(found, id);
}
