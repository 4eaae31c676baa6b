/* Looks for debug files by build id, by name and on debuginfod servers, and checks each one. */
#include "debug_search.h"

#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <limits.h>
#include <lzma.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEBUG_ROOT "/usr/lib/debug"

/* A file must have the build id, or where there is none, the checksum of a debug link. */
struct wanted {
    struct build_id id;
    uint32_t checksum;
};

static bool keep_if_wanted(struct object_file *file, const struct wanted *wanted)
{
    size_t size = 0;
    const char *bytes = elf_rawfile(file->elf, &size);
    bool matches = wanted->id.size
                       ? object_file_has_build_id(file, wanted->id)
                       : lzma_crc32((const uint8_t *)bytes, size, 0) == wanted->checksum;
    if (!matches)
        object_file_close(file);
    return matches;
}

__attribute__((format(printf, 3, 4))) static bool
try_path(struct object_file *found, const struct wanted *wanted, const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    return length < PATH_MAX && object_file_open(found, path) && keep_if_wanted(found, wanted);
}

static bool try_build_id(struct object_file *found, struct build_id id)
{
    if (id.size < 2 || id.size > BUILD_ID_MAX)
        return false;
    char hex[2 * BUILD_ID_MAX + 1];
    for (size_t i = 0; i < id.size; i++)
        snprintf(hex + 2 * i, 3, "%02x", id.bytes[i]);
    return try_path(found, &(struct wanted){.id = id}, DEBUG_ROOT "/.build-id/%.2s/%s.debug", hex,
                    hex + 2);
}

/* The client library brings libcurl and a TLS library with it, so it is loaded only on demand. */
static bool try_debuginfod(struct object_file *found, struct build_id id)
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
            opened = object_file_open_descriptor(found, descriptor, path);
            close(descriptor);
        }
        free(path);
        end(client);
    }
    dlclose(library);
    return opened && keep_if_wanted(found, &(struct wanted){.id = id});
}

static int folder_length(const char *absolute_path)
{
    return (int)(strrchr(absolute_path, '/') - absolute_path);
}

static bool try_debug_link(struct object_file *found, const struct object_file *module,
                           struct build_id id)
{
    struct wanted wanted = {.id = id};
    const char *path = module->path;
    const char *name = path ? dwelf_elf_gnu_debuglink(module->elf, &wanted.checksum) : NULL;
    if (!name)
        return false;
    int folder = folder_length(path);
    /* A link may have the module's own name, and the module has the right build id too. */
    bool is_module = strcmp(name, path + folder + 1) == 0;
    return (!is_module && try_path(found, &wanted, "%.*s/%s", folder, path, name)) ||
           try_path(found, &wanted, "%.*s/.debug/%s", folder, path, name) ||
           try_path(found, &wanted, DEBUG_ROOT "%.*s/%s", folder, path, name);
}

bool debug_search_split(struct object_file *found, const struct object_file *module,
                        struct build_id id)
{
    return try_build_id(found, id) || try_debug_link(found, module, id) ||
           try_debuginfod(found, id);
}

bool debug_search_shared(struct object_file *found, const struct object_file *debug,
                         const char *name, struct build_id id)
{
    struct wanted wanted = {.id = id};
    const char *path = debug->path;
    bool found_by_name = name[0] == '/' ? try_path(found, &wanted, "%s", name)
                                        : path && try_path(found, &wanted, "%.*s/%s",
                                                           folder_length(path), path, name);
    return found_by_name || try_build_id(found, id) || try_debuginfod(found, id);
}
