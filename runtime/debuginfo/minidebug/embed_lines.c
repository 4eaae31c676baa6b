/* Keeps a file's line tables as they are. Debuggers reach them only through .debug_info, which is
 * many times larger, so each of its units shrinks to a name, a directory and address ranges. */
#include "embed.h"
#include "runtime/debuginfo/dwarf_units.h"
#include "unwind/elf/section_contents.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <errno.h>

/* Returns how many ranges are left. */
static size_t join_adjacent(struct byte_sink *array)
{
    code_ranges_sort(array);
    struct code_range *ranges = (struct code_range *)array->bytes;
    size_t kept = 0;
    for (size_t i = 0; i < SINK_COUNT(array, struct code_range); i++) {
        if (kept == 0 || ranges[i].start > ranges[kept - 1].end)
            ranges[kept++] = ranges[i];
        else if (ranges[i].end > ranges[kept - 1].end)
            ranges[kept - 1].end = ranges[i].end;
    }
    return kept;
}

static bool read_ranges(const struct input_elf *input, Dwarf_Die *unit, struct byte_sink *ranges)
{
    struct code_range range;
    Dwarf_Addr base;
    ptrdiff_t next = 0;
    while ((next = dwarf_ranges(unit, next, &base, &range.start, &range.end)) > 0)
        if (range.start < range.end && input_is_code(input, range.start))
            sink_bytes(ranges, &range, sizeof range);
    return next == 0;
}

static const char *read_text(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

static bool copy_unit(const struct input_elf *input, Dwarf_Die *die, struct dwarf_units *units)
{
    Dwarf_Attribute attribute;
    Dwarf_Word line_table;
    if (!dwarf_attr(die, DW_AT_stmt_list, &attribute))
        return true;
    struct byte_sink ranges = {0};
    bool valid = dwarf_formudata(&attribute, &line_table) == 0 && line_table <= UINT32_MAX &&
                 read_ranges(input, die, &ranges);
    units->info.failed |= ranges.failed;
    if (valid && ranges.size) {
        const char *name = read_text(die, DW_AT_name); /* a unit of split DWARF has none */
        dwarf_units_begin(units, &(struct dwarf_unit){
                                     .name = name ? name : "<unknown>",
                                     .directory = read_text(die, DW_AT_comp_dir),
                                     .line_table = (uint32_t)line_table,
                                     .ranges = (const struct code_range *)ranges.bytes,
                                     .range_count = join_adjacent(&ranges),
                                 });
        dwarf_units_end(units);
    }
    sink_free(&ranges);
    return valid;
}

static void copy_units(struct input_elf *input, struct dwarf_units *units)
{
    for (size_t i = 1; i < input->section_count; i++)
        if (input->sections[i].header.sh_flags & SHF_COMPRESSED)
            section_contents(&input->file, elf_getscn(input->file.elf, i), SIZE_MAX);
    Dwarf *dwarf = dwarf_begin_elf(input->file.elf, DWARF_C_READ, NULL);
    Dwarf_CU *unit = NULL;
    Dwarf_Die die;
    int status = dwarf ? 0 : -1;
    while (status == 0) {
        status = dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL);
        if (status == 0 && !copy_unit(input, &die, units))
            status = -1;
    }
    if (status < 0)
        input_fail(input, ENOEXEC, "has debug info that cannot be read: %s", dwarf_errmsg(-1));
    dwarf_end(dwarf);
}

void embed_lines(struct input_elf *input, struct elf_writer *writer)
{
    struct byte_sink lines = input_copy_debug_section(input, "line");
    struct byte_sink paths = input_copy_debug_section(input, "line_str");
    struct dwarf_units units = {.address_size = input->address_size};
    if (lines.size)
        copy_units(input, &units);
    if (units.info.size == 0)
        lines.size = paths.size = 0;
    input->report->line_size = lines.size;
    dwarf_units_finish(&units, writer);
    elf_writer_take(writer, ".debug_line", 1, &lines);
    elf_writer_take(writer, ".debug_line_str", 1, &paths);
}
