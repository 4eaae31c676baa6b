/* Reads parts of a unit's tree of entries into a flat list of the scopes that have code. */
#include "source_scopes.h"

#include "unwind/base/array.h"

#include <dwarf.h>

/* Bounds the stack. Real trees, with their inlined calls and blocks, stay under 200 levels. */
enum {
    MAX_TREE_DEPTH = 512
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

/* Returns the new scope, counted from 1, or 0 if `entry` has no code. */
static uint32_t add_scope(struct source_scopes *scopes, struct range_index *index, Dwarf_Die *entry,
                          uint32_t caller)
{
    if (!array_grow(&scopes->scopes, scopes->count, sizeof *scopes->scopes) ||
        !source_ranges_add(index, entry, (uint32_t)scopes->count, scopes->code))
        return 0;
    scopes->scopes[scopes->count++] = (struct source_scope){.entry = *entry, .caller = caller};
    return (uint32_t)scopes->count;
}

static bool is_block(int tag)
{
    return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

static bool may_hold_functions(int tag)
{
    return is_block(tag) || tag == DW_TAG_inlined_subroutine || tag == DW_TAG_namespace ||
           tag == DW_TAG_module || tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
           tag == DW_TAG_union_type;
}

static void add_functions(struct source_scopes *scopes, Dwarf_Die *parent, bool is_in_function,
                          int depth)
{
    Dwarf_Die entry;
    if (depth == MAX_TREE_DEPTH || dwarf_child(parent, &entry) != 0)
        return;
    bool wants_inner = scopes->listed == ALL_FUNCTIONS;
    do {
        int tag = dwarf_tag(&entry);
        bool is_function = tag == DW_TAG_subprogram;
        if (is_function && is_in_function == wants_inner)
            add_scope(scopes, &scopes->functions, &entry, 0);
        /* A function without code may still hold a lambda that has some. */
        if (is_function ? wants_inner : may_hold_functions(tag))
            add_functions(scopes, &entry, is_in_function || is_function, depth + 1);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

static void add_calls(struct source_scopes *scopes, struct range_index *calls, Dwarf_Die *parent,
                      uint32_t caller, int depth)
{
    Dwarf_Die entry;
    if (!caller || depth == MAX_TREE_DEPTH || dwarf_child(parent, &entry) != 0)
        return;
    do {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_inlined_subroutine)
            add_calls(scopes, calls, &entry, add_scope(scopes, calls, &entry, caller), depth + 1);
        else if (is_block(tag))
            add_calls(scopes, calls, &entry, caller, depth + 1);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

static const struct indexed_range *find_function(struct source_scopes *scopes, uint64_t address)
{
    const struct indexed_range *range;
    while (!(range = range_index_find(&scopes->functions, address)) &&
           scopes->listed != ALL_FUNCTIONS) {
        scopes->listed++;
        add_functions(scopes, &scopes->unit, false, 0);
        range_index_sort(&scopes->functions);
    }
    return range;
}

static void read_function(struct source_scopes *scopes, uint32_t number)
{
    struct range_index calls = {0};
    Dwarf_Die entry = scopes->scopes[number].entry;
    add_calls(scopes, &calls, &entry, number + 1, 0);
    range_index_sort(&calls);
    scopes->scopes[number].calls = calls;
    scopes->scopes[number].is_read = true;
}

struct source_scope *source_scopes_find(struct source_scopes *scopes, uint64_t address)
{
    const struct indexed_range *function = find_function(scopes, address);
    if (!function)
        return NULL;
    if (!scopes->scopes[function->value].is_read)
        read_function(scopes, function->value);
    const struct indexed_range *call =
        range_index_find(&scopes->scopes[function->value].calls, address);
    return &scopes->scopes[(call ? call : function)->value];
}

void source_scopes_free(struct source_scopes *scopes)
{
    for (size_t i = 0; i < scopes->count; i++) {
        free(scopes->scopes[i].name);
        range_index_free(&scopes->scopes[i].calls);
    }
    free(scopes->scopes);
    range_index_free(&scopes->functions);
}
