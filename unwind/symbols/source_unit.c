/* Reads a unit's tree of entries once, into a flat list of the scopes that have code. */
#include "source_unit.h"

#include "array.h"
#include "readable_name.h"

#include <dwarf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Bounds the stack. Real trees, with their inlined calls and blocks, stay under 200 levels. */
enum {
    MAX_TREE_DEPTH = 512
};

/* A function, or an inlined call. */
struct source_scope {
    Dwarf_Die entry;
    char *name;      /* made on first use */
    uint32_t caller; /* the scope that it was inlined into, counted from 1; or 0 */
};

bool source_ranges_add(struct range_index *index, Dwarf_Die *entry, uint32_t value,
                       const struct range_index *code)
{
    size_t count_before = index->count;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;)
        if (start < end && range_index_find(code, start))
            range_index_add(index, start, end, value);
    return index->count > count_before;
}

/* A linker moves a dropped function to address 0. If it is long enough to reach real code, libdw
 * mixes the two functions' lines. */
static void note_if_dropped(struct source_unit *unit, Dwarf_Die *entry)
{
    Dwarf_Addr start, end;
    if (dwarf_lowpc(entry, &start) == 0 && start == 0 && dwarf_highpc(entry, &end) == 0 &&
        end >= unit->first_sure_address)
        unit->first_sure_address = end + 1;
}

/* Returns the new scope, counted from 1, or 0 if `entry` has no code. */
static uint32_t add_scope(struct source_unit *unit, const struct range_index *code,
                          Dwarf_Die *entry, uint32_t caller)
{
    if (!array_grow(&unit->scopes, unit->scope_count, sizeof *unit->scopes))
        return 0;
    if (!source_ranges_add(&unit->scopes_by_address, entry, (uint32_t)unit->scope_count, code)) {
        note_if_dropped(unit, entry);
        return 0;
    }
    unit->scopes[unit->scope_count++] = (struct source_scope){.entry = *entry, .caller = caller};
    return (uint32_t)unit->scope_count;
}

static void add_scopes_below(struct source_unit *unit, const struct range_index *code,
                             Dwarf_Die *parent, uint32_t scope, int depth)
{
    Dwarf_Die entry;
    if (depth == MAX_TREE_DEPTH || dwarf_child(parent, &entry) != 0)
        return;
    do {
        switch (dwarf_tag(&entry)) {
        case DW_TAG_subprogram: /* one without code may still hold a lambda that has some */
            add_scopes_below(unit, code, &entry, add_scope(unit, code, &entry, 0), depth + 1);
            break;
        case DW_TAG_inlined_subroutine:
            if (scope) {
                uint32_t call = add_scope(unit, code, &entry, scope);
                add_scopes_below(unit, code, &entry, call, depth + 1);
            }
            break;
        case DW_TAG_lexical_block:
        case DW_TAG_try_block:
        case DW_TAG_catch_block:
        case DW_TAG_namespace:
        case DW_TAG_module:
        case DW_TAG_class_type:
        case DW_TAG_structure_type:
        case DW_TAG_union_type:
            add_scopes_below(unit, code, &entry, scope, depth + 1);
            break;
        default:
            break;
        }
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

static void index_unit(struct source_unit *unit, const struct range_index *code)
{
    unit->is_indexed = true;
    /* With -gsplit-dwarf, the functions are in the unit's other half, in a .dwo file. */
    uint8_t type;
    Dwarf_Die other_half;
    bool is_split =
        dwarf_cu_info(unit->entry.cu, NULL, &type, NULL, &other_half, NULL, NULL, NULL) == 0 &&
        type == DW_UT_skeleton && other_half.addr;
    add_scopes_below(unit, code, is_split ? &other_half : &unit->entry, 0, 0);
    range_index_sort(&unit->scopes_by_address);
    size_t count;
    if (dwarf_getsrcfiles(&unit->entry, &unit->files, &count) == 0 && count &&
        (unit->paths = calloc(count, sizeof *unit->paths)))
        unit->file_count = count;
}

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

/* Absolute where the compiler recorded an absolute folder, and without ".." if the file exists. */
static char *make_path(struct source_unit *unit, const char *name)
{
    const char *folder = string_of(&unit->entry, DW_AT_comp_dir);
    bool joins = name[0] != '/' && folder && folder[0] == '/';
    char *path;
    if (asprintf(&path, "%s%s%s", joins ? folder : "", joins ? "/" : "", name) < 0)
        return NULL;
    char *direct = path[0] == '/' && strstr(path, "/../") ? realpath(path, NULL) : NULL;
    if (!direct)
        return path;
    free(path);
    return direct;
}

static const char *path_of(struct source_unit *unit, size_t number)
{
    if (number >= unit->file_count)
        return NULL;
    if (!unit->paths[number]) {
        const char *name = dwarf_filesrc(unit->files, number, NULL, NULL);
        if (name && strcmp(name, "???") != 0) /* libdw's name for file 0 before DWARF 5 */
            unit->paths[number] = make_path(unit, name);
    }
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

static struct source_frame place_of_address(struct source_unit *unit, uint64_t address)
{
    Dwarf_Line *row = dwarf_getsrc_die(&unit->entry, address);
    Dwarf_Files *files;
    size_t file;
    int line;
    if (!row || address < unit->first_sure_address || dwarf_line_file(row, &files, &file) != 0 ||
        dwarf_lineno(row, &line) != 0)
        return (struct source_frame){0};
    return (struct source_frame){.file = path_of(unit, file), .line = (uint32_t)line};
}

static struct source_frame place_of_call(struct source_unit *unit, struct source_scope *call)
{
    struct source_frame frame = {0};
    Dwarf_Word number;
    if (number_of(&call->entry, DW_AT_call_file, &number))
        frame.file = path_of(unit, number);
    if (number_of(&call->entry, DW_AT_call_line, &number))
        frame.line = (uint32_t)number;
    return frame;
}

size_t source_unit_lookup(struct source_unit *unit, const struct range_index *code,
                          uint64_t address, struct source_frame *frames, size_t max)
{
    if (!unit->is_indexed)
        index_unit(unit, code);
    struct source_frame frame = place_of_address(unit, address);
    size_t count = 0;
    const struct indexed_range *range = range_index_find(&unit->scopes_by_address, address);
    if (range) {
        struct source_scope *scope = &unit->scopes[range->value];
        for (; scope->caller; scope = &unit->scopes[scope->caller - 1]) {
            if (count + 1 < max) {
                frame.function = name_of(scope);
                frame.inlined = true;
                frames[count++] = frame;
            }
            frame = place_of_call(unit, scope);
        }
        frame.function = name_of(scope);
    }
    frames[count++] = frame;
    return count;
}

void source_unit_free(struct source_unit *unit)
{
    for (size_t i = 0; i < unit->scope_count; i++)
        free(unit->scopes[i].name);
    free(unit->scopes);
    range_index_free(&unit->scopes_by_address);
    for (size_t i = 0; i < unit->file_count; i++)
        free(unit->paths[i]);
    free(unit->paths);
}
