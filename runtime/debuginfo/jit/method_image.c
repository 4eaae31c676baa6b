/* Makes the ELF file that describes some methods. */
#include "method_image.h"

#include "call_frame.h"
#include "description.h"
#include "line_program.h"
#include "runtime/debuginfo/dwarf_units.h"
#include "runtime/debuginfo/xz_stream.h"

#include <string.h>

enum {
    ADDRESS_SIZE = sizeof(uint64_t),
    CIE_VERSION = 3, /* the first with the 64-bit form */
    MAX_RUNS = 4096, /* each is a section; far below ELF's limit, and gdb stays quick */
    /* Compilers align functions to this, so a shorter gap between two is padding. */
    CODE_ALIGNMENT = 16,
};

static const GElf_Ehdr host_header = {
    .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
    .e_type = ET_EXEC,
    .e_machine = HOST_MACHINE,
    .e_version = EV_CURRENT,
};

/* Stretches of adjacent methods. When sections of two files overlap, gdb forgets one of them, so a
 * section must not span a gap that other code may fill. */
struct runs {
    struct code_range *items;
    size_t count;
};

static void group_into_runs(const struct methods *methods, uint64_t gap, struct runs *runs)
{
    runs->count = 0;
    for (size_t i = 0; i < methods->count; i++) {
        uint64_t start = methods->items[i].address, end = start + methods->items[i].size;
        struct code_range *last = runs->count ? &runs->items[runs->count - 1] : NULL;
        if (!last || (start > last->end && start - last->end >= gap))
            runs->items[runs->count++] = (struct code_range){start, end};
        else if (end > last->end)
            last->end = end;
    }
}

static void add_code_section(struct elf_writer *writer, const char *name, struct code_range range,
                             uint64_t flags)
{
    GElf_Shdr header = {
        .sh_type = SHT_NOBITS,
        .sh_flags = flags | SHF_EXECINSTR,
        .sh_addr = range.start,
        .sh_size = range.end - range.start,
        .sh_addralign = 1,
    };
    elf_writer_add(writer, name, header, NULL);
}

/* Readers expect .text to cover every method. If it spans gaps it is not marked as loaded, which
 * keeps it out of gdb's map. */
static void add_text(struct elf_writer *writer, struct runs runs)
{
    struct code_range span = {runs.items[0].start, runs.items[runs.count - 1].end};
    add_code_section(writer, ".text", span, runs.count == 1 ? SHF_ALLOC : 0);
}

/* The runs are sections 1, 2, 3, ... */
static void add_symbols(struct elf_writer *writer, const struct methods *methods, struct runs runs)
{
    struct byte_sink symbols = {0};
    size_t run = 0;
    for (size_t i = 0; i < methods->count; i++) {
        const struct method *method = &methods->items[i];
        run += method->address >= runs.items[run].end;
        struct elf_symbol symbol = {method->name,
                                    {.st_info = GELF_ST_INFO(STB_GLOBAL, STT_FUNC),
                                     .st_shndx = (GElf_Section)(run + 1),
                                     .st_value = method->address,
                                     .st_size = method->size}};
        sink_bytes(&symbols, &symbol, sizeof symbol);
    }
    elf_writer_add_symbols(writer, (const struct elf_symbol *)symbols.bytes,
                           SINK_COUNT(&symbols, struct elf_symbol));
    writer->file.failed |= symbols.failed;
    sink_free(&symbols);
}

/* Entries have DWARF's 64-bit form, the only one that all readers take. In the 32-bit form
 * Android's unwinder reads 4-byte addresses, unless an augmentation that libdwarf rejects says
 * otherwise. Returns where the entry's length counts from. */
static size_t begin_frame_entry(struct byte_sink *out, uint64_t cie)
{
    sink_integer(out, DWARF3_LENGTH_64_BIT, 4);
    sink_integer(out, 0, 8);
    size_t start = out->size;
    sink_integer(out, cie, 8);
    return start;
}

static void end_frame_entry(struct byte_sink *out, size_t start, const uint8_t *rules, size_t size)
{
    _Static_assert(DW_CFA_nop == 0, "padding is made of zeros");
    sink_bytes(out, rules, size);
    sink_align(out, ADDRESS_SIZE);
    uint64_t length = out->size - start;
    if (!out->failed)
        memcpy(out->bytes + start - sizeof length, &length, sizeof length);
}

static void write_cie(struct byte_sink *out)
{
    static const uint8_t entry_rules[] = CFI_ENTRY_RULES;
    size_t start = begin_frame_entry(out, DW_CIE_ID_64);
    sink_byte(out, CIE_VERSION);
    sink_string(out, ""); /* no augmentation */
    sink_uleb(out, 1);    /* code alignment */
    sink_sleb(out, CFI_DATA_ALIGNMENT);
    sink_uleb(out, CFI_RETURN_COLUMN);
    end_frame_entry(out, start, entry_rules, sizeof entry_rules);
}

static void add_frames(struct elf_writer *writer, const struct methods *methods)
{
    struct byte_sink out = {0};
    for (size_t i = 0; i < methods->count; i++) {
        const struct method *method = &methods->items[i];
        if (method->rules_size == 0)
            continue;
        if (out.size == 0)
            write_cie(&out);
        size_t start = begin_frame_entry(&out, 0);
        sink_integer(&out, method->address, ADDRESS_SIZE);
        sink_integer(&out, method->size, ADDRESS_SIZE);
        end_frame_entry(&out, start, method->rules, method->rules_size);
    }
    elf_writer_take(writer, ".debug_frame", ADDRESS_SIZE, &out);
}

static void add_lines(struct elf_writer *writer, const struct methods *methods, struct runs runs)
{
    struct dwarf_units units = {.address_size = ADDRESS_SIZE};
    dwarf_units_begin(&units, &(struct dwarf_unit){.name = methods->files[0],
                                                   .ranges = runs.items,
                                                   .range_count = runs.count,
                                                   .has_functions = true});
    for (size_t i = 0; i < methods->count; i++) {
        const struct method *method = &methods->items[i];
        dwarf_units_add_function(&units, method->name, method->address, method->size);
    }
    dwarf_units_end(&units);
    dwarf_units_finish(&units, writer);

    struct byte_sink lines = line_program_encode(methods);
    elf_writer_take(writer, ".debug_line", 1, &lines);
}

static struct byte_sink write_plain(const struct methods *methods, struct runs runs, bool lines)
{
    struct elf_writer writer;
    elf_writer_start(&writer, &host_header);
    for (size_t i = 0; runs.count > 1 && i < runs.count; i++)
        add_code_section(&writer, ".text.run", runs.items[i], SHF_ALLOC);
    add_text(&writer, runs);
    add_symbols(&writer, methods, runs);
    add_frames(&writer, methods);
    if (lines && methods->file_count)
        add_lines(&writer, methods, runs);
    return elf_writer_finish(&writer);
}

static struct byte_sink wrap(struct byte_sink plain, struct runs runs)
{
    struct byte_sink packed = xz_compress(&plain, XZ_QUICK);
    sink_free(&plain);

    struct elf_writer writer;
    elf_writer_start(&writer, &host_header);
    add_text(&writer, runs);
    elf_writer_take(&writer, ".gnu_debugdata", 1, &packed);
    return elf_writer_finish(&writer);
}

struct byte_sink method_image_write(const struct methods *methods,
                                    enum shake_debuginfo_format format)
{
    struct byte_sink room = {0};
    struct runs runs = {.items = sink_extend(&room, methods->count * sizeof *runs.items)};
    if (!runs.items)
        return room;
    uint64_t gap = CODE_ALIGNMENT;
    do {
        group_into_runs(methods, gap, &runs);
        gap *= 2;
    } while (runs.count > MAX_RUNS);

    struct byte_sink image = write_plain(methods, runs, format != SHAKE_DEBUGINFO_MINI);
    if (format != SHAKE_DEBUGINFO_ELF)
        image = wrap(image, runs);
    sink_free(&room);
    return image;
}
