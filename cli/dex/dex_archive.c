/* Takes the DEX files out of an .apk or .jar file. */
#include "dex_archive.h"

#include "cli/base/message.h"

#include <glib.h>
#include <inttypes.h>
#include <unzip.h>

enum {
    CASE_SENSITIVE = 1,
    /* With its 65,536 methods, a real DEX file stays near 10 MiB. */
    MAX_ENTRY_MIB = 1024,
};

static bool visit_entry(unzFile archive, const char *name, archive_visitor *visit, void *context)
{
    unz_file_info64 entry = {0};
    bool opened = unzGetCurrentFileInfo64(archive, &entry, NULL, 0, NULL, 0, NULL, 0) == UNZ_OK &&
                  unzOpenCurrentFile(archive) == UNZ_OK;
    if (!opened) {
        message("%s: the entry listed at offset %" PRIu64 " of the archive is damaged", name,
                (uint64_t)unzGetOffset64(archive));
        return false;
    }
    if (entry.uncompressed_size > (uint64_t)MAX_ENTRY_MIB << 20) {
        message("%s: is larger than %d MiB", name, MAX_ENTRY_MIB);
        return false;
    }

    uint64_t offset = unzGetCurrentFileZStreamPos64(archive);
    unsigned size = (unsigned)entry.uncompressed_size;
    g_autofree void *bytes = g_malloc(size + 1);
    bool whole = unzReadCurrentFile(archive, bytes, size) == (int)size;
    if (unzCloseCurrentFile(archive) != UNZ_OK || !whole) {
        message("%s: the data at offset %" PRIu64 " of the archive is damaged", name, offset);
        return false;
    }
    return visit(context, name, bytes, size);
}

bool dex_archive_visit(const char *path, archive_visitor *visit, void *context)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        message("%s: an archive cannot be read from a pipe", path);
        return false;
    }
    unzFile archive = unzOpen64(path);
    if (!archive) {
        message("%s: starts like a zip archive at offset 0, but has no directory at its end", path);
        return false;
    }
    bool sound = true;
    for (unsigned number = 1; sound; number++) {
        g_autofree char *entry =
            number == 1 ? g_strdup("classes.dex") : g_strdup_printf("classes%u.dex", number);
        int status = unzLocateFile(archive, entry, CASE_SENSITIVE);
        if (status == UNZ_END_OF_LIST_OF_FILE && number > 1)
            break;
        g_autofree char *name = g_strdup_printf("%s!%s", path, entry);
        sound = status == UNZ_OK && visit_entry(archive, name, visit, context);
        if (status == UNZ_END_OF_LIST_OF_FILE)
            message("%s: the archive has no classes.dex", path);
        else if (status != UNZ_OK)
            message("%s: the archive's directory is damaged", path);
    }
    unzClose(archive);
    return sound;
}
