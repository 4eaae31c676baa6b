/* Where a module's separate debug file may be. */
#include "debug_paths.h"

#include "file_identity.h"

#include <stdio.h>
#include <string.h>

#define DEBUG_ROOT "/usr/lib/debug"

bool debug_path_by_build_id(char path[PATH_MAX], const uint8_t *id, size_t size)
{
    if (size < 2 || size > BUILD_ID_MAX)
        return false;
    char hex[2 * BUILD_ID_MAX + 1];
    for (size_t i = 0; i < size; i++)
        snprintf(hex + 2 * i, sizeof "ff", "%02x", id[i]);
    snprintf(path, PATH_MAX, DEBUG_ROOT "/.build-id/%.2s/%s.debug", hex, hex + 2);
    return true;
}

bool debug_path_by_link(char path[PATH_MAX], const char *module_path, const char *name,
                        size_t folder)
{
    static const struct {
        const char *before, *after; /* the module's folder */
    } folders[DEBUG_LINK_FOLDERS] = {{"", ""}, {"", "/.debug"}, {DEBUG_ROOT, ""}};
    const char *slash = strrchr(module_path, '/');
    if (!slash)
        return false;
    int length = snprintf(path, PATH_MAX, "%s%.*s%s/%s", folders[folder].before,
                          (int)(slash - module_path), module_path, folders[folder].after, name);
    /* A link may have the module's own name, and the module has the right build id too. */
    return length < PATH_MAX && strcmp(path, module_path) != 0;
}
