/* Joins a unit's scopes and lines into frames. */
#include "source_unit.h"

#include "readable_name.h"

#include <dwarf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *string_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static bool number_of(Dwarf_Die *entry, unsigned name, Dwarf_Word *number)
{
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), number) == 0;
}

static void index_unit(struct source_unit *unit, const struct source_file *file)
{
    unit->is_indexed = true;
    /* With -gsplit-dwarf, the functions are in the unit's other half, in a .dwo file. */
    uint8_t type;
    Dwarf_Die other_half;
    bool is_split =
        dwarf_cu_info(unit->entry.cu, NULL, &type, NULL, &other_half, NULL, NULL, NULL) == 0 &&
        type == DW_UT_skeleton && other_half.addr;
    unit->scopes =
        (struct source_scopes){.unit = is_split ? other_half : unit->entry, .code = &file->code};

    Dwarf_Word offset;
    if (number_of(&unit->entry, DW_AT_stmt_list, &offset))
        line_table_read(&unit->lines, &file->sections, offset, &file->code);
    if (unit->lines.header.file_count)
        unit->paths = calloc(unit->lines.header.file_count, sizeof *unit->paths);
}

/* Takes `path`, and puts `folder` before it if it is relative. */
static char *prefix_path(const char *folder, char *path)
{
    if (!folder || !*folder || !path || path[0] == '/')
        return path;
    char *longer;
    int length = asprintf(&longer, "%s/%s", folder, path);
    free(path);
    return length < 0 ? NULL : longer;
}

/* Absolute where the compiler recorded an absolute folder, and without ".." if the file exists. */
static char *make_path(struct source_unit *unit, struct line_file file)
{
    const struct line_header *header = &unit->lines.header;
    const char *unit_folder = string_of(&unit->entry, DW_AT_comp_dir);
    const char *folder =
        file.folder < header->folder_count ? header->folders[file.folder].name : NULL;
    char *path = prefix_path(folder || file.folder ? folder : unit_folder, strdup(file.name));
    if (unit_folder && unit_folder[0] == '/')
        path = prefix_path(unit_folder, path);
    char *direct = path && path[0] == '/' && strstr(path, "/../") ? realpath(path, NULL) : NULL;
    if (!direct)
        return path;
    free(path);
    return direct;
}

static const char *path_of(struct source_unit *unit, size_t number)
{
    const struct line_header *header = &unit->lines.header;
    if (!unit->paths || number >= header->file_count)
        return NULL;
    if (!unit->paths[number] && header->files[number].name)
        unit->paths[number] = make_path(unit, header->files[number]);
    return unit->paths[number];
}

static const char *name_of(struct source_scope *scope)
{
    if (scope->name)
        return scope->name;
    /* Only a mangled linkage name says more than the plain one. In C it is an internal alias. */
    const char *name = string_of(&scope->entry, DW_AT_linkage_name);
    if (!name)
        name = string_of(&scope->entry, DW_AT_MIPS_linkage_name);
    if (!name || name[0] != '_' || (name[1] != 'Z' && name[1] != 'R'))
        name = string_of(&scope->entry, DW_AT_name);
    if (name)
        scope->name = name_of_function(name);
    return scope->name;
}

static struct source_frame line_of_address(struct source_unit *unit, uint64_t address)
{
    struct line_row row;
    if (!line_table_find(&unit->lines, address, &row))
        return (struct source_frame){0};
    return (struct source_frame){.file = path_of(unit, row.file), .line = row.line};
}

static struct source_frame line_of_call(struct source_unit *unit, struct source_scope *call)
{
    struct source_frame frame = {0};
    Dwarf_Word number;
    if (number_of(&call->entry, DW_AT_call_file, &number))
        frame.file = path_of(unit, number);
    if (number_of(&call->entry, DW_AT_call_line, &number))
        frame.line = (uint32_t)number;
    return frame;
}

size_t source_unit_lookup(struct source_unit *unit, const struct source_file *file,
                          uint64_t address, struct source_frame *frames, size_t max)
{
    if (!unit->is_indexed)
        index_unit(unit, file);
    struct source_frame frame = line_of_address(unit, address);
    size_t count = 0;
    struct source_scope *scope = source_scopes_find(&unit->scopes, address);
    if (scope) {
        for (; scope->caller; scope = &unit->scopes.scopes[scope->caller - 1]) {
            if (count + 1 < max) {
                frame.function = name_of(scope);
                frame.inlined = true;
                frames[count++] = frame;
            }
            frame = line_of_call(unit, scope);
        }
        frame.function = name_of(scope);
    }
    frames[count++] = frame;
    return count;
}

void source_unit_free(struct source_unit *unit)
{
    for (size_t i = 0; unit->paths && i < unit->lines.header.file_count; i++)
        free(unit->paths[i]);
    free(unit->paths);
    line_table_free(&unit->lines);
    source_scopes_free(&unit->scopes);
}
