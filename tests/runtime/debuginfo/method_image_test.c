/* Random methods, source maps and frame rules come back from libdw as they were described. */
#include "unit.h"

#include "runtime/debuginfo/jit/description.h"
#include "runtime/debuginfo/jit/method_image.h"
#include "seeded.h"
#include "toy_machine.h"
#include "unwind/elf/debugdata.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

enum {
    MAX_METHODS = 12,
    MAX_ENTRIES = 10,
};

struct line_entry {
    uint32_t offset, line;
    const char *file;
};

/* The rules from `offset` on. A distance of 0 means that the method's register is not saved. */
struct frame_state {
    uint32_t offset, cfa_register, cfa_distance;
    int32_t saved_distance;
};

struct expected_method {
    char name[16];
    uint64_t address;
    uint32_t size;
    unsigned saved_register;
    struct line_entry lines[MAX_ENTRIES];
    struct frame_state states[MAX_ENTRIES + 1];
    size_t line_count, state_count;
};

static void invent_lines(struct shake_debuginfo *info, struct expected_method *method)
{
    static const char *const files[] = {"Main.java", "a b/é.kt", "/abs/x.c", "y"};
    method->line_count = below(MAX_ENTRIES + 1);
    for (size_t i = 0; i < method->line_count; i++) {
        struct line_entry *entry = &method->lines[i];
        bool repeats = i > 0 && below(5) == 0;
        entry->offset = repeats ? method->lines[below(i)].offset : below(method->size + 2);
        entry->line = below(2) ? below(12) : of_any_width(30);
        entry->file = files[below(3) ? 0 : below(4)];
        shake_debuginfo_line(info, entry->offset, entry->file, entry->line);
    }
}

static void invent_rules(struct shake_debuginfo *info, struct expected_method *method)
{
    struct frame_state now = {0, TOY_SP, TOY_CALL_PUSHES, 0}, remembered[MAX_ENTRIES];
    size_t depth = 0;
    method->saved_register = below(2) ? TOY_PRESERVED : TOY_LAST_PRESERVED;
    method->states[method->state_count++] = now;
    shake_cfi_cfa(info, 0, TOY_SP, TOY_CALL_PUSHES);
    for (size_t left = below(MAX_ENTRIES + 1); left > 0; left--) {
        now.offset += below((method->size - now.offset) / 2 + 2) % (method->size - now.offset + 1);
        unsigned choice = below(5);
        if (choice == 0) {
            now.saved_distance = (below(4) ? -8 : 8) * (int32_t)(1 + of_any_width(20));
            shake_cfi_saved(info, now.offset, method->saved_register, now.saved_distance);
        } else if (choice == 1) {
            now.saved_distance = 0;
            shake_cfi_restored(info, now.offset, method->saved_register);
        } else if (choice == 2) {
            remembered[depth++] = now;
            shake_cfi_remember_state(info, now.offset);
        } else if (choice == 3 && depth > 0) {
            remembered[--depth].offset = now.offset;
            now = remembered[depth];
            shake_cfi_restore_state(info, now.offset);
        } else {
            now.cfa_register = below(TOY_LAST_REGISTER + 1);
            now.cfa_distance = of_any_width(30);
            shake_cfi_cfa(info, now.offset, now.cfa_register, now.cfa_distance);
        }
        method->states[method->state_count++] = now;
    }
}

/* Lays the methods out with and without gaps, and describes them starting from any of them. */
static void invent(struct shake_debuginfo *info, struct expected_method *methods, size_t count)
{
    uint64_t address = 1 + ((uint64_t)of_any_width(30) << below(18));
    for (size_t i = 0; i < count; i++) {
        methods[i] = (struct expected_method){.address = address, .size = 1 + of_any_width(20)};
        snprintf(methods[i].name, sizeof methods[i].name, "m%u", (unsigned)i);
        address += methods[i].size + (below(2) ? 0 : of_any_width(30));
    }
    for (size_t i = 0, first = below(count); i < count; i++) {
        struct expected_method *method = &methods[(first + i) % count];
        shake_debuginfo_method(info, method->name, method->address, method->size);
        invent_lines(info, method);
        invent_rules(info, method);
    }
}

static Elf_Data *section_data(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;
    assert_int_equal(elf_getshdrstrndx(elf, &names), 0);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (strcmp(elf_strptr(elf, names, gelf_getshdr(section, header)->sh_name), name) == 0)
            return elf_getdata(section, NULL);
    return NULL;
}

static void check_symbol(Elf *elf, size_t index, const struct expected_method *method)
{
    GElf_Shdr table = {0}, code;
    GElf_Sym symbol;
    assert_non_null(gelf_getsym(section_data(elf, ".symtab", &table), (int)index + 1, &symbol));
    assert_string_equal(elf_strptr(elf, table.sh_link, symbol.st_name), method->name);
    assert_int_equal(symbol.st_value, method->address);
    assert_int_equal(symbol.st_size, method->size);
    assert_non_null(gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &code));
    assert_in_range(method->address, code.sh_addr, code.sh_addr + code.sh_size - method->size);
}

static void check_line(Dwarf *dwarf, const struct expected_method *method, uint32_t offset)
{
    struct line_entry expected = {0};
    for (size_t i = 0; i < method->line_count; i++)
        if (method->lines[i].offset <= offset && method->lines[i].offset >= expected.offset)
            expected = method->lines[i];

    Dwarf_Die unit;
    uint64_t pc = method->address + offset;
    Dwarf_Line *line = dwarf_addrdie(dwarf, pc, &unit) ? dwarf_getsrc_die(&unit, pc) : NULL;
    int number = 0;
    dwarf_lineno(line, &number);
    assert_int_equal(number, expected.line);
    assert_int_equal(line != NULL, expected.line != 0);
    if (line)
        assert_string_equal(dwarf_linesrc(line, NULL, NULL), expected.file);
}

static void check_rules(Dwarf *dwarf, const struct expected_method *method, uint32_t offset)
{
    const struct frame_state *expected = &method->states[method->state_count - 1];
    while (expected->offset > offset)
        expected--;

    Dwarf_Frame *frame;
    Dwarf_Op room[3], *operations;
    size_t count;
    assert_int_equal(dwarf_cfi_addrframe(dwarf_getcfi(dwarf), method->address + offset, &frame), 0);
    assert_int_equal(dwarf_frame_cfa(frame, &operations, &count), 0);
    assert_int_equal(operations[0].number, expected->cfa_register);
    assert_int_equal(operations[0].number2, expected->cfa_distance);
    assert_int_equal(dwarf_frame_register(frame, method->saved_register, room, &operations, &count),
                     0);
    assert_int_equal(count ? (int64_t)operations[1].number : 0, expected->saved_distance);
    free(frame);
}

/* Looks at both ends of the method, and at both sides of every change. */
static void check_method(Dwarf *dwarf, const struct expected_method *method, bool has_lines)
{
    uint32_t edges[2 * MAX_ENTRIES + 2] = {method->size};
    size_t count = 1;
    for (size_t i = 0; i < method->line_count; i++)
        edges[count++] = method->lines[i].offset;
    for (size_t i = 0; i < method->state_count; i++)
        edges[count++] = method->states[i].offset;
    for (size_t i = 0; i < 2 * count; i++) {
        uint32_t offset = edges[i / 2] - i % 2;
        if (offset >= method->size)
            continue;
        check_rules(dwarf, method, offset);
        if (has_lines)
            check_line(dwarf, method, offset);
    }
}

static struct byte_sink write_and_unpack(const struct shake_debuginfo *info,
                                         enum shake_debuginfo_format format)
{
    struct methods methods;
    assert_true(methods_read(&methods, info->log.bytes, info->log.size));
    assert_null(methods_find_overlap(&methods));
    struct byte_sink image = method_image_write(&methods, format), inner = {0};
    methods_free(&methods);
    assert_false(image.failed);
    if (format == SHAKE_DEBUGINFO_ELF)
        return image;

    GElf_Shdr header;
    Elf *elf = elf_memory((char *)image.bytes, image.size);
    Elf_Data *packed = section_data(elf, ".gnu_debugdata", &header);
    assert_int_equal(
        debugdata_decode(packed->d_buf, packed->d_size, (void **)&inner.bytes, &inner.size),
        DEBUGDATA_OK);
    elf_end(elf);
    sink_free(&image);
    return inner;
}

static void libdw_reads_back_what_was_described(void **state)
{
    (void)state;
    for (long round = seeded_rounds(1000); round > 0; round--) {
        struct expected_method methods[MAX_METHODS];
        size_t count = 1 + below(MAX_METHODS);
        struct shake_debuginfo *info = shake_debuginfo_new();
        invent(info, methods, count);
        assert_int_equal(description_check(info), 0);
        enum shake_debuginfo_format format = below(4) ? SHAKE_DEBUGINFO_ELF : 1 + below(2);
        struct byte_sink image = write_and_unpack(info, format);

        GElf_Shdr header;
        Elf *elf = elf_memory((char *)image.bytes, image.size);
        Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
        if (format == SHAKE_DEBUGINFO_MINI)
            assert_null(section_data(elf, ".debug_line", &header));
        for (size_t i = 0; i < count; i++) {
            check_symbol(elf, i, &methods[i]);
            check_method(dwarf, &methods[i], format != SHAKE_DEBUGINFO_MINI);
        }
        dwarf_end(dwarf);
        elf_end(elf);
        sink_free(&image);
        shake_debuginfo_free(info);
    }
}

static void more_scattered_methods_than_elf_has_sections_keep_their_symbols(void **state)
{
    (void)state;
    const size_t count = 70000, stride = 4096;
    struct shake_debuginfo *info = shake_debuginfo_new();
    for (size_t i = 1; i <= count; i++)
        shake_debuginfo_method(info, "m", i * stride, 8);
    struct byte_sink image = write_and_unpack(info, SHAKE_DEBUGINFO_ELF);
    Elf *elf = elf_memory((char *)image.bytes, image.size);
    check_symbol(elf, count - 1, &(struct expected_method){"m", count * stride, .size = 8});
    elf_end(elf);
    sink_free(&image);
    shake_debuginfo_free(info);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(libdw_reads_back_what_was_described),
        cmocka_unit_test(more_scattered_methods_than_elf_has_sections_keep_their_symbols),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
