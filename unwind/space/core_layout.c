/* Parses a core file. The notes are those of the kernel's fs/binfmt_elf.c. */
#include "core_layout.h"

#include "kernel_registers.h"
#include "unwind/base/array.h"
#include "unwind/elf/elf_notes.h"

#include <signal.h>

static const char CUT_SHORT[] = "is truncated: it ends before its list of threads does";
static const char DAMAGED[] = "is a damaged core file";

static bool take_record(struct cursor *bytes, void *record, size_t size)
{
    const uint8_t *start = cursor_bytes(bytes, size);
    if (start)
        memcpy(record, start, size);
    return start != NULL;
}

static bool add_thread(struct core_layout *layout, struct cursor note)
{
    struct elf_prstatus status;
    struct user_regs_struct saved;
    if (!take_record(&note, &status, sizeof status))
        return false;
    memcpy(&saved, status.pr_reg, sizeof saved);
    struct thread_view view = {.tid = status.pr_pid};
    kernel_registers_read(&saved, &view);
    if (!layout->thread_count)
        layout->signal = status.pr_cursig;
    return ARRAY_APPEND(layout->threads, layout->thread_count, view);
}

static bool read_process(struct core_layout *layout, struct cursor note, char *name)
{
    struct elf_prpsinfo process;
    if (!take_record(&note, &process, sizeof process))
        return false;
    layout->pid = process.pr_pid;
    memcpy(name, process.pr_fname, sizeof process.pr_fname);
    size_t length = strnlen(process.pr_psargs, sizeof process.pr_psargs);
    while (length && process.pr_psargs[length - 1] == ' ')
        length--;
    memcpy(layout->command_line, process.pr_psargs, length);
    return true;
}

/* gcore writes one for each thread. */
static void read_signal(struct core_layout *layout, struct cursor note)
{
    siginfo_t info;
    if (layout->thread_count <= 1 && take_record(&note, &info, sizeof info)) {
        layout->is_fault = info.si_code > 0 && info.si_code != SI_KERNEL;
        layout->fault_address = (uintptr_t)info.si_addr;
    }
}

/* A count and a page size; a start, an end and an offset in pages for each mapping; their names. */
static bool read_files(struct core_layout *layout, struct cursor note)
{
    const size_t word = sizeof(uint64_t);
    uint64_t count = cursor_unsigned(&note, word), page_bytes = cursor_unsigned(&note, word);
    if (layout->file_count || count > cursor_left(&note) / (3 * word))
        return false;
    struct cursor ranges = cursor_take(&note, count * 3 * word);
    for (uintptr_t covered = 0; cursor_left(&ranges);) {
        struct mapping file = {.start = cursor_unsigned(&ranges, word)};
        file.end = cursor_unsigned(&ranges, word);
        file.offset = cursor_unsigned(&ranges, word) * page_bytes;
        file.name = (const char *)cursor_until(&note, '\0').at;
        if (note.failed || file.start < covered || file.end <= file.start ||
            !ARRAY_APPEND(layout->files, layout->file_count, file))
            return false;
        covered = file.end;
    }
    return !note.failed;
}

/* These follow the general registers of their thread. */
static void read_processor_note(struct core_layout *layout, const struct elf_note *note)
{
    struct cursor words = note->contents;
    uintptr_t first = cursor_unsigned(&words, sizeof first);
    if (note->type && note->type == kernel_registers_thread_note && layout->thread_count)
        layout->threads[layout->thread_count - 1].thread_pointer = first;
    if (note->type == NT_ARM_PAC_MASK) /* the bits of data pointers, and then those of code */
        layout->signature_bits = cursor_unsigned(&words, sizeof first);
}

static bool read_notes(struct core_layout *layout, struct cursor notes, char *name)
{
    const uint8_t *start = notes.at;
    bool is_sound = true;
    for (struct elf_note note; is_sound && cursor_left(&notes);) {
        if (!elf_notes_next(&notes, start, sizeof(uint32_t), &note))
            return false;
        if (elf_note_is_from(&note, "LINUX"))
            read_processor_note(layout, &note);
        if (!elf_note_is_from(&note, "CORE"))
            continue;
        if (note.type == NT_PRSTATUS)
            is_sound = add_thread(layout, note.contents);
        else if (note.type == NT_PRPSINFO)
            is_sound = read_process(layout, note.contents, name);
        else if (note.type == NT_FILE)
            is_sound = read_files(layout, note.contents);
        else if (note.type == NT_SIGINFO)
            read_signal(layout, note.contents);
        else if (note.type == NT_AUXV)
            layout->auxiliary_vector = note.contents;
    }
    return is_sound;
}

static bool add_segment(struct core_layout *layout, const Elf64_Phdr *header, struct cursor file)
{
    struct cursor rest = cursor_after(file, header->p_offset);
    size_t kept = header->p_filesz < cursor_left(&rest) ? header->p_filesz : cursor_left(&rest);
    struct core_segment segment = {header->p_vaddr, header->p_vaddr + header->p_memsz,
                                   header->p_flags & PF_X, header->p_filesz,
                                   cursor_over(rest.at, kept)};
    return header->p_memsz == 0 ||
           (segment.start < segment.end && header->p_filesz <= header->p_memsz &&
            ARRAY_APPEND(layout->segments, layout->segment_count, segment));
}

static int compare_segments(const void *left, const void *right)
{
    const struct core_segment *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static bool sort_segments(struct core_layout *layout)
{
    if (layout->segment_count)
        qsort(layout->segments, layout->segment_count, sizeof *layout->segments, compare_segments);
    for (size_t i = 1; i < layout->segment_count; i++)
        if (layout->segments[i].start < layout->segments[i - 1].end)
            return false;
    return true;
}

static bool starts_with(struct cursor file, const char *magic, size_t size)
{
    return cursor_left(&file) >= size && memcmp(file.at, magic, size) == 0;
}

/* systemd-coredump and apport keep cores in wrappings of their own. */
static const char *name_other_kind(struct cursor file)
{
    if (starts_with(file, "\x28\xb5\x2f\xfd", 4) || starts_with(file, "\x04\x22\x4d\x18", 4) ||
        starts_with(file, "\xfd\x37\x7a\x58", 4) || starts_with(file, "\x1f\x8b", 2))
        return "is compressed; unpack it first, for example with 'coredumpctl dump'";
    if (starts_with(file, "ProblemType:", strlen("ProblemType:")))
        return "is a report of apport; take its core out with apport-unpack";
    return cursor_left(&file) ? "is not a core file" : "is empty";
}

static const char *name_other_processor(uint16_t machine)
{
    if (machine == EM_X86_64)
        return "is a core from another kind of processor, x86-64. Read it with stackshake for that "
               "one";
    if (machine == EM_AARCH64)
        return "is a core from another kind of processor, AArch64. Read it with stackshake for "
               "that one";
    return "is a core from another kind of processor, which cannot be read";
}

static const char *check_header(struct cursor file, Elf64_Ehdr *header)
{
    if (!starts_with(file, ELFMAG, SELFMAG))
        return name_other_kind(file);
    if (!take_record(&file, header, sizeof *header))
        return CUT_SHORT;
    bool is_swapped = header->e_ident[EI_DATA] != ELFDATA2LSB;
    if ((is_swapped ? __builtin_bswap16(header->e_type) : header->e_type) != ET_CORE)
        return "is a program or library, not a core file";
    if (header->e_ident[EI_CLASS] != ELFCLASS64)
        return "is the core of a 32-bit process, which cannot be read";
    if (is_swapped || header->e_machine != kernel_registers_machine)
        return name_other_processor(is_swapped ? EM_NONE : header->e_machine);
    if (header->e_ident[EI_OSABI] != ELFOSABI_NONE && header->e_ident[EI_OSABI] != ELFOSABI_LINUX)
        return "is a core from another system than Linux, which cannot be read";
    return header->e_phentsize == sizeof(Elf64_Phdr) ? NULL : DAMAGED;
}

/* A number that the header has no room for is in the first section. */
static uint64_t count_segments(const Elf64_Ehdr *header, struct cursor file)
{
    Elf64_Shdr first;
    file = cursor_after(file, header->e_shoff);
    if (header->e_phnum != PN_XNUM)
        return header->e_phnum;
    return take_record(&file, &first, sizeof first) ? first.sh_info : UINT32_MAX;
}

static const char *read_segments(struct core_layout *layout, const Elf64_Ehdr *header,
                                 struct cursor file, char *name)
{
    struct cursor table = cursor_after(file, header->e_phoff);
    for (uint64_t left = count_segments(header, file); left; left--) {
        Elf64_Phdr segment;
        if (!take_record(&table, &segment, sizeof segment))
            return CUT_SHORT;
        uint64_t end = segment.p_offset + segment.p_filesz;
        if (segment.p_filesz && end > layout->promised_size)
            layout->promised_size = end;
        struct cursor contents = cursor_after(file, segment.p_offset);
        contents = cursor_take(&contents, segment.p_filesz);
        if (segment.p_type == PT_NOTE && contents.failed)
            return CUT_SHORT;
        if ((segment.p_type == PT_NOTE && !read_notes(layout, contents, name)) ||
            (segment.p_type == PT_LOAD && !add_segment(layout, &segment, file)))
            return DAMAGED;
    }
    return sort_segments(layout) ? NULL : DAMAGED;
}

const char *core_layout_parse(struct core_layout *layout, const void *file, size_t size)
{
    *layout = (struct core_layout){0};
    Elf64_Ehdr header;
    char name[THREAD_NAME_BYTES] = "";
    const char *fault = check_header(cursor_over(file, size), &header);
    if (fault || (fault = read_segments(layout, &header, cursor_over(file, size), name)))
        return fault;
    /* A core keeps the name of the process only. */
    for (size_t i = 0; i < layout->thread_count; i++)
        memcpy(layout->threads[i].name, name, sizeof name);
    return layout->thread_count ? NULL : "is a core without the threads of a Linux process";
}

void core_layout_free(struct core_layout *layout)
{
    free(layout->segments);
    free(layout->files);
    free(layout->threads);
}

const struct core_segment *core_layout_segment_from(const struct core_layout *layout,
                                                    uintptr_t address)
{
    size_t low = 0;
    for (size_t high = layout->segment_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (layout->segments[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < layout->segment_count ? &layout->segments[low] : NULL;
}

const struct core_segment *core_layout_segment(const struct core_layout *layout, uintptr_t address)
{
    const struct core_segment *segment = core_layout_segment_from(layout, address);
    return segment && segment->start <= address ? segment : NULL;
}

const struct mapping *core_layout_file(const struct core_layout *layout, uintptr_t address)
{
    return maps_find(&(struct maps){.mappings = layout->files, .count = layout->file_count},
                     address);
}
