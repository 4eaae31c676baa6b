/* Turns an executable or library into a stripped one with mini-debug-info, in memory. */
#include "minidebug.h"

#include "embed.h"
#include "runtime/debuginfo/xz_stream.h"
#include "strip.h"
#include "unwind/elf/debugdata.h"

#include <errno.h>

static void check_worth(struct input_elf *input, const struct byte_sink *inner)
{
    const struct shake_minidebug_report *report = input->report;
    bool has_symbols = input_find_typed(input, SHT_SYMTAB);
    bool is_empty = !report->symbol_count && !report->frame_size && !report->line_size;
    if (inner->failed)
        input_out_of_memory(input);
    else if (!has_symbols && elf_file_section(&input->file, ".gnu_debugdata", NULL))
        input_fail(input, ENODATA, "has nothing to embed: it has mini-debug-info already");
    else if (is_empty)
        input_fail(input, ENODATA, "has nothing to embed: %s",
                   has_symbols ? "all its functions are in .dynsym" : "it is stripped already");
    else if (inner->size > DEBUGDATA_MAX_SIZE)
        input_fail(input, EFBIG, "has %zu MiB to embed, over the limit of %d MiB",
                   inner->size >> 20, DEBUGDATA_MAX_SIZE >> 20);
}

static struct byte_sink make_section(struct input_elf *input, unsigned flags)
{
    struct elf_writer writer;
    elf_writer_start(&writer, &input->header);
    embed_symbols(input, &writer);
    embed_frames(input, &writer);
    if (flags & SHAKE_MINIDEBUG_LINES)
        embed_lines(input, &writer);
    struct byte_sink inner = elf_writer_finish(&writer);
    check_worth(input, &inner);

    struct byte_sink section = {0};
    if (!input->error)
        section = xz_compress(&inner, XZ_THOROUGH);
    input->report->unpacked_size = inner.size;
    input->report->section_size = section.size;
    sink_free(&inner);
    return section;
}

static struct byte_sink convert(struct input_elf *input, unsigned flags)
{
    struct byte_sink section = make_section(input, flags);
    if (input->error)
        return section;
    struct elf_writer writer;
    strip_into(input, &writer);
    elf_writer_take(&writer, ".gnu_debugdata", 1, &section);
    return elf_writer_finish(&writer);
}

int minidebug_convert(const char *name, uint8_t *bytes, size_t size, unsigned flags,
                      struct byte_sink *output, struct shake_minidebug_report *report)
{
    struct input_elf input = {.name = name, .bytes = bytes, .size = size, .report = report};
    *output = (struct byte_sink){0};
    if (flags & ~(unsigned)SHAKE_MINIDEBUG_LINES)
        input_fail(&input, EINVAL, "cannot be converted with the unknown flags %#x", flags);
    else if (input_open(&input))
        *output = convert(&input, flags);
    if (output->failed)
        input_out_of_memory(&input);
    if (input.error)
        sink_free(output);
    report->input_size = size;
    report->output_size = output->size;
    input_close(&input);
    return input.error;
}
