/* The core reader, on random cores of known contents: whole, cut short and damaged. With an
 * argument it writes one to that file instead, as a seed for the fuzzer. */
#include "unit.h"

#include "core_exercise.h"
#include "saved_registers.h"
#include "unwind/space/core_space.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/procfs.h>
#include <sys/stat.h>
#include <sys/user.h>

enum {
    SEED = 20,
    ROUNDS = 300,
    MAX_SEGMENTS = 6,
    MAX_THREADS = 4,
    FILE_PAGES = 3,
};

/* A file that every test can map, and that no test changes. */
static const char PROGRAM[] = "/bin/sh";
static const uintptr_t PROGRAM_START = 0x10000, FIRST_SEGMENT = 0x100000;
static struct cursor program;

/* Segment 0 is the program's, of which only the first page is kept. */
struct model {
    Elf64_Phdr segments[MAX_SEGMENTS];
    size_t segment_count, thread_count;
    struct user_regs_struct registers[MAX_THREADS];
    char *bytes;
    size_t size;
};

static size_t below(size_t limit)
{
    return (size_t)random() % limit;
}

static uint8_t byte_at(uintptr_t address)
{
    return address < FIRST_SEGMENT ? program.at[address - PROGRAM_START]
                                   : (uint8_t)(address * 0x9e3779b1 >> 13);
}

static void write_note(FILE *out, uint32_t type, const void *contents, size_t size)
{
    fwrite(&(Elf64_Nhdr){sizeof "CORE", (uint32_t)size, type}, sizeof(Elf64_Nhdr), 1, out);
    fwrite("CORE\0\0\0", 8, 1, out);
    fwrite(contents, size, 1, out);
    fwrite("\0\0\0", -size % 4, 1, out);
}

static void write_notes(FILE *out, struct model *model, Elf64_Phdr *segment)
{
    *segment = (Elf64_Phdr){PT_NOTE, .p_offset = (size_t)ftell(out)};
    write_note(out, NT_PRPSINFO, &(struct elf_prpsinfo){.pr_pid = 7, .pr_psargs = "sh -c : "},
               sizeof(struct elf_prpsinfo));
    for (size_t i = 0; i < model->thread_count; i++) {
        struct elf_prstatus status = {.pr_pid = 7 + (int)i};
        for (size_t k = 0; k < ELF_NGREG; k++)
            status.pr_reg[k] = (elf_greg_t)random();
        memcpy(&model->registers[i], status.pr_reg, sizeof status.pr_reg);
        write_note(out, NT_PRSTATUS, &status, sizeof status);
    }
    write_note(out, NT_AUXV, (uint64_t[]){AT_PHDR, PROGRAM_START + 64, AT_NULL, 0}, 32);
    struct {
        uint64_t count, page_bytes, start, end, offset;
        char name[sizeof PROGRAM];
    } files = {1, MIN_PAGE_BYTES, PROGRAM_START, PROGRAM_START + model->segments[0].p_memsz,
               0, "/bin/sh"};
    write_note(out, NT_FILE, &files, sizeof files);
    segment->p_filesz = (size_t)ftell(out) - segment->p_offset;
}

static void choose_segments(struct model *model)
{
    model->segments[0] =
        (Elf64_Phdr){PT_LOAD, PF_X, .p_vaddr = PROGRAM_START, .p_filesz = MIN_PAGE_BYTES,
                     .p_memsz = (size_t)FILE_PAGES * MIN_PAGE_BYTES};
    uintptr_t start = FIRST_SEGMENT;
    for (size_t i = 1; i < model->segment_count; i++) {
        size_t size = 1 + below(200);
        model->segments[i] = (Elf64_Phdr){PT_LOAD, .p_vaddr = start, .p_memsz = size,
                                          .p_filesz = below(3) ? size : below(size)};
        start += size + below(2) * below(50);
    }
}

/* The kernel puts the notes first, and gcore last. Either counts many segments in a section. */
static struct model random_core(void)
{
    struct model model = {.segment_count = 2 + below(MAX_SEGMENTS - 1),
                          .thread_count = 1 + below(MAX_THREADS)};
    choose_segments(&model);
    bool notes_first = below(2);
    Elf64_Shdr counts = {.sh_info = (uint32_t)model.segment_count + 1};
    Elf64_Ehdr header = {{ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB},
                         ET_CORE,
                         CORE_MACHINE,
                         .e_shoff = sizeof header,
                         .e_phoff = sizeof header + sizeof counts,
                         .e_phentsize = sizeof(Elf64_Phdr),
                         .e_phnum = below(2) ? PN_XNUM : (uint16_t)counts.sh_info};
    Elf64_Phdr notes = {0};
    FILE *out = open_memstream(&model.bytes, &model.size);
    fwrite(&header, sizeof header, 1, out);
    fwrite(&counts, sizeof counts, 1, out);
    for (size_t i = 0; i <= model.segment_count; i++)
        fwrite(&notes, sizeof notes, 1, out);
    if (notes_first)
        write_notes(out, &model, &notes);
    for (Elf64_Phdr *segment = model.segments; segment < model.segments + model.segment_count;
         segment++) {
        segment->p_offset = (size_t)ftell(out);
        for (size_t k = 0; k < segment->p_filesz; k++)
            fputc(byte_at(segment->p_vaddr + k), out);
    }
    if (!notes_first)
        write_notes(out, &model, &notes);
    fclose(out);
    memcpy(mempcpy(model.bytes + header.e_phoff, &notes, sizeof notes), model.segments,
           model.segment_count * sizeof notes);
    return model;
}

/* Whether the first `size` bytes of the core, or the program's file, have this byte. */
static bool is_known(const struct model *model, size_t size, uintptr_t address)
{
    for (size_t i = 0; i < model->segment_count; i++) {
        const Elf64_Phdr *segment = &model->segments[i];
        size_t offset = address - segment->p_vaddr;
        if (offset < segment->p_memsz)
            return offset < segment->p_filesz ? segment->p_offset + offset < size : i == 0;
    }
    return false;
}

static void check_reads(const struct model *model, size_t size, struct space *space)
{
    for (int i = 0; i < 100; i++) {
        uint8_t bytes[64];
        size_t count = 1 + below(sizeof bytes);
        uintptr_t start =
            below(2) ? FIRST_SEGMENT - 9 + below(600)
                     : PROGRAM_START + (below(FILE_PAGES + 1) * MIN_PAGE_BYTES) - 40 + below(80);
        bool is_whole = true, is_read = space->read(space, bytes, start, count);
        for (size_t k = 0; k < count; k++)
            is_whole &= is_known(model, size, start + k);
        /* With a part of its first page, the program may not be recognised. */
        if (start >= FIRST_SEGMENT || is_known(model, size, PROGRAM_START + MIN_PAGE_BYTES - 1))
            assert_int_equal(is_read, is_whole);
        for (size_t k = 0; is_read && k < count; k++)
            assert_int_equal(bytes[k], byte_at(start + k));
    }
}

static void check_threads(const struct model *model, const struct core_layout *layout)
{
    assert_int_equal(layout->pid, 7);
    assert_string_equal(layout->command_line, "sh -c :");
    assert_int_equal(layout->thread_count, model->thread_count);
    for (size_t i = 0; i < model->thread_count; i++) {
        const struct thread_view *view = &layout->threads[i];
        assert_int_equal(view->tid, 7 + i);
        assert_int_equal(view->registers.value[REGISTER_PC], model->registers[i].SAVED_PC);
        assert_int_equal(view->registers.value[REGISTER_SP], model->registers[i].SAVED_SP);
        assert_int_equal(view->registers.value[REGISTER_FP], model->registers[i].SAVED_FP);
        assert_int_equal(view->thread_pointer, SAVED_PTHREAD(model->registers[i]));
    }
}

/* The copy lets AddressSanitizer see the end. */
static void check_first_bytes(const struct model *model, size_t size)
{
    void *copy = memcpy(malloc(size), model->bytes, size);
    struct core_space core;
    const char *fault = core_space_open(&core, cursor_over(copy, size), NULL);
    if (fault) {
        assert_true(size < model->size && strstr(fault, "truncated"));
    } else {
        assert_int_equal(core.layout.promised_size, model->size);
        check_threads(model, &core.layout);
        check_reads(model, size, &core.space);
    }
    core_space_close(&core);
    free(copy);
}

static void core_gives_exactly_what_was_written_and_kept(void **state)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct model model = random_core();
        check_first_bytes(&model, model.size);
        check_first_bytes(&model, SELFMAG + below(model.size - SELFMAG));
        check_first_bytes(&model, model.size - below(300));
        free(model.bytes);
    }
}

static void damaged_core_is_refused_or_read_safely(void **state)
{
    int accepted = 0;
    for (int round = 0; round < 5 * ROUNDS; round++) {
        struct model model = random_core();
        char *copy = memcpy(malloc(model.size), model.bytes, model.size);
        for (size_t hits = 1 + below(8); hits; hits--)
            copy[below(below(2) ? 600 : model.size)] = (char)(below(2) ? 0xff : below(256));
        accepted += core_exercise(copy, model.size);
        free(copy);
        free(model.bytes);
    }
    assert_in_range(accepted, ROUNDS, 4 * ROUNDS);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(core_gives_exactly_what_was_written_and_kept),
        cmocka_unit_test(damaged_core_is_refused_or_read_safely),
    };
    srandom(SEED);
    program = core_file_map(PROGRAM, &(struct stat){0});
    if (argc == 1)
        return cmocka_run_group_tests(tests, NULL, NULL);
    struct model model = random_core();
    FILE *seed = fopen(argv[1], "w");
    bool is_written = seed && fwrite(model.bytes, model.size, 1, seed) == 1 && fclose(seed) == 0;
    free(model.bytes);
    return !is_written;
}
