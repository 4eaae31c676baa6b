/* Writes compilation units that hold little but address ranges. */
#include "dwarf_units.h"

#include <dwarf.h>

enum {
    INFO_VERSION = 4,
    ARANGES_VERSION = 2,
    OFFSET_SIZE = 4,
};

/* Each shape of entry has one abbreviation. */
enum shape {
    SHAPE_FUNCTION = 1,
    SHAPE_UNIT = 8,
    UNIT_HAS_FUNCTIONS = 1 << 0,
    UNIT_HAS_DIRECTORY = 1 << 1,
    UNIT_IS_SCATTERED = 1 << 2,
};

static int compare_ranges(const void *a, const void *b)
{
    return order_of(((const struct code_range *)a)->start, ((const struct code_range *)b)->start);
}

void code_ranges_sort(struct byte_sink *ranges)
{
    sink_sort(ranges, sizeof(struct code_range), compare_ranges);
}

static void declare_attribute(struct byte_sink *out, unsigned name, unsigned form)
{
    sink_uleb(out, name);
    sink_uleb(out, form);
}

static void declare(struct byte_sink *out, unsigned shape, unsigned code)
{
    bool is_unit = shape & SHAPE_UNIT;
    sink_uleb(out, code);
    sink_uleb(out, is_unit ? DW_TAG_compile_unit : DW_TAG_subprogram);
    sink_byte(out, is_unit && shape & UNIT_HAS_FUNCTIONS ? DW_CHILDREN_yes : DW_CHILDREN_no);
    declare_attribute(out, DW_AT_name, DW_FORM_string);
    if (shape & UNIT_HAS_DIRECTORY)
        declare_attribute(out, DW_AT_comp_dir, DW_FORM_string);
    if (is_unit) {
        declare_attribute(out, DW_AT_producer, DW_FORM_string);
        declare_attribute(out, DW_AT_stmt_list, DW_FORM_sec_offset);
    }
    declare_attribute(out, DW_AT_low_pc, DW_FORM_addr);
    if (shape & UNIT_IS_SCATTERED)
        declare_attribute(out, DW_AT_ranges, DW_FORM_sec_offset);
    else
        declare_attribute(out, DW_AT_high_pc, DW_FORM_udata);
    declare_attribute(out, 0, 0);
}

static void begin_entry(struct dwarf_units *units, unsigned shape, const char *name)
{
    if (!units->codes[shape]) {
        units->codes[shape] = ++units->last_code;
        declare(&units->abbreviations, shape, units->last_code);
    }
    sink_uleb(&units->info, units->codes[shape]);
    sink_string(&units->info, name);
}

static void write_pair(const struct dwarf_units *units, struct byte_sink *out, uint64_t first,
                       uint64_t second)
{
    sink_integer(out, first, units->address_size);
    sink_integer(out, second, units->address_size);
}

/* libdw finds a unit through this index alone. */
static void write_aranges(struct dwarf_units *units, const struct dwarf_unit *unit)
{
    struct byte_sink *out = &units->aranges;
    size_t length = sink_open_length(out);
    sink_integer(out, ARANGES_VERSION, 2);
    sink_integer(out, units->info.size, OFFSET_SIZE);
    sink_integer(out, units->address_size, 1);
    sink_byte(out, 0); /* no segment selectors */
    sink_align(out, 2 * units->address_size);
    for (size_t i = 0; i < unit->range_count; i++)
        write_pair(units, out, unit->ranges[i].start, unit->ranges[i].end - unit->ranges[i].start);
    write_pair(units, out, 0, 0);
    sink_close_length(out, length);
}

static void write_extent(struct dwarf_units *units, const struct dwarf_unit *unit)
{
    if (unit->range_count == 1) {
        sink_integer(&units->info, unit->ranges[0].start, units->address_size);
        sink_uleb(&units->info, unit->ranges[0].end - unit->ranges[0].start);
        return;
    }
    sink_integer(&units->info, 0, units->address_size); /* the base of the ranges */
    sink_integer(&units->info, units->ranges.size, OFFSET_SIZE);
    for (size_t i = 0; i < unit->range_count; i++)
        write_pair(units, &units->ranges, unit->ranges[i].start, unit->ranges[i].end);
    write_pair(units, &units->ranges, 0, 0);
}

void dwarf_units_begin(struct dwarf_units *units, const struct dwarf_unit *unit)
{
    write_aranges(units, unit);

    struct byte_sink *out = &units->info;
    units->open_unit = sink_open_length(out);
    units->has_functions = unit->has_functions;
    sink_integer(out, INFO_VERSION, 2);
    sink_integer(out, 0, OFFSET_SIZE); /* all units share their abbreviations */
    sink_integer(out, units->address_size, 1);

    unsigned shape = SHAPE_UNIT | (unit->has_functions ? UNIT_HAS_FUNCTIONS : 0) |
                     (unit->directory ? UNIT_HAS_DIRECTORY : 0) |
                     (unit->range_count > 1 ? UNIT_IS_SCATTERED : 0);
    begin_entry(units, shape, unit->name);
    if (unit->directory)
        sink_string(out, unit->directory);
    sink_string(out, "stackshake");
    sink_integer(out, unit->line_table, OFFSET_SIZE);
    write_extent(units, unit);
}

void dwarf_units_add_function(struct dwarf_units *units, const char *name, uint64_t address,
                              uint32_t size)
{
    begin_entry(units, SHAPE_FUNCTION, name);
    sink_integer(&units->info, address, units->address_size);
    sink_uleb(&units->info, size);
}

void dwarf_units_end(struct dwarf_units *units)
{
    if (units->has_functions)
        sink_byte(&units->info, 0);
    sink_close_length(&units->info, units->open_unit);
}

void dwarf_units_finish(struct dwarf_units *units, struct elf_writer *writer)
{
    if (units->last_code)
        sink_byte(&units->abbreviations, 0);
    elf_writer_take(writer, ".debug_info", 1, &units->info);
    elf_writer_take(writer, ".debug_abbrev", 1, &units->abbreviations);
    elf_writer_take(writer, ".debug_ranges", 1, &units->ranges);
    elf_writer_take(writer, ".debug_aranges", 1, &units->aranges);
}
