/* The mappings of an address space. */
#include "maps.h"

#include "space.h"
#include "unwind/base/counters.h"
#include "unwind/base/files.h"
#include "unwind/base/system_call.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct maps process_maps;

static char *after_field(char *text)
{
    text += strcspn(text, " ");
    return text + strspn(text, " ");
}

/* START-END PERMISSIONS OFFSET DEVICE INODE NAME */
static bool parse_line(char *line, struct mapping *mapping)
{
    mapping->start = strtoull(line, &line, 16);
    if (*line != '-')
        return false;
    mapping->end = strtoull(line + 1, &line, 16);
    char *permissions = after_field(line);
    char *offset = after_field(permissions), *inode = after_field(after_field(offset));
    if (!*inode || strcspn(permissions, " ") != strlen("r-xp"))
        return false;
    mapping->is_executable = permissions[2] == 'x';
    mapping->offset = strtoull(offset, NULL, 16);
    mapping->inode = strtoull(inode, NULL, 10);
    mapping->name = after_field(inode);
    return mapping->start < mapping->end;
}

bool maps_parse(struct maps *maps, char *text)
{
    size_t lines = 1;
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        lines++;
    *maps = (struct maps){.text = text, .mappings = calloc(lines, sizeof *maps->mappings)};
    if (!maps->mappings) {
        maps_free(maps);
        return false;
    }
    for (char *line; (line = strsep(&text, "\n"));) {
        struct mapping *mapping = &maps->mappings[maps->count];
        if (parse_line(line, mapping) && (maps->count == 0 || mapping[-1].end <= mapping->start))
            maps->count++;
    }
    return true;
}

bool maps_read(struct maps *maps, const char *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/maps", folder);
    char *text = file_read(path, &(size_t){0});
    return text && maps_parse(maps, text);
}

void maps_free(struct maps *maps)
{
    free(maps->text);
    free(maps->mappings);
    *maps = (struct maps){0};
}

static int compare_with_mapping(const void *key, const void *element)
{
    uintptr_t address = *(const uintptr_t *)key;
    const struct mapping *mapping = element;
    return address < mapping->start ? -1 : address >= mapping->end;
}

const struct mapping *maps_find(const struct maps *maps, uintptr_t address)
{
    return maps->count ? bsearch(&address, maps->mappings, maps->count, sizeof *maps->mappings,
                                 compare_with_mapping)
                       : NULL;
}

bool process_maps_refresh(void)
{
    struct maps fresh;
    if (!current_space->list_mappings(current_space, &fresh))
        return false;
    maps_free(&process_maps);
    process_maps = fresh;
    counters.maps_parses++;
    return true;
}

/* Anyone may read such a link of their own process, though only root may follow it. */
static bool read_link(char name[PATH_MAX], uintptr_t start, uintptr_t end)
{
    char link[sizeof "/proc/self/map_files/-" + 4 * sizeof start];
    snprintf(link, sizeof link, "/proc/self/map_files/%" PRIxPTR "-%" PRIxPTR, start, end);
    long length =
        files_are_forbidden() ? -1 : system_call(SYS_readlinkat, AT_FDCWD, link, name, PATH_MAX);
    if (length <= 0 || length >= PATH_MAX)
        return false;
    name[length] = '\0';
    return !strstr(name, " (deleted)");
}

const struct mapping *process_maps_find_file(uintptr_t start, uintptr_t end)
{
    static char name[PATH_MAX];
    static struct mapping single;
    struct stat status;
    /* The second reading shows that the file was not replaced before it was looked at. */
    if (read_link(name, start, end) && stat(name, &status) == 0 && read_link(name, start, end)) {
        single = (struct mapping){.start = start, .end = end, .inode = status.st_ino, .name = name};
        return &single;
    }
    return process_maps_refresh() ? maps_find(&process_maps, start) : NULL;
}
