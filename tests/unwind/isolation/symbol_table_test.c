/* The symbols that name frames inside the process, from a file and from memory. */
#include "unit.h"

#include "unwind/elf/symbol_table.h"
#include "unwind/symbols/symbolizer.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <string.h>
#include <unistd.h>

struct loaded {
    const char *path;
    struct dynamic_table table;
};

static struct loaded loaded_at(const void *address)
{
    static Elf64_Phdr segments[32];
    Dl_info info;
    assert_true(dladdr(address, &info));
    struct dynamic_table plain = dynamic_table_at((uintptr_t)info.dli_fbase, info.dli_fbase);
    assert_in_range(plain.segment_count, 1, sizeof segments / sizeof *segments);
    memcpy(segments, plain.segments, plain.segment_count * sizeof *segments);
    return (struct loaded){info.dli_fname, dynamic_table_guarded(plain.bias, segments,
                                                                 plain.segment_count, memory_copy)};
}

static void assert_named(const struct symbol_table *table, uintptr_t address, const char *name)
{
    struct found_symbol found;
    assert_true(symbol_table_find(table, address, &found));
    assert_string_equal(found.name, name);
}

static void of_aliases_the_one_that_programmers_call_is_kept(void **state)
{
    struct loaded libc = loaded_at(gnu_get_libc_version());
    struct symbol_table table = {0};
    symbol_table_copy_loaded(&table, &libc.table);
    void *handle = dlopen(libc.path, RTLD_NOW | RTLD_NOLOAD);
    static const char *const names[] = {"malloc", "free", "read", "open", "fopen", "puts", "raise"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_named(&table, (uintptr_t)dlsym(handle, names[i]), names[i]);
    symbol_table_free(&table);
}

static void memory_file_and_report_agree_on_every_name_in_libc(void **state)
{
    struct loaded libc = loaded_at(gnu_get_libc_version());
    struct symbol_table from_memory = {0}, from_file = {0};
    symbol_table_copy_loaded(&from_memory, &libc.table);
    int descriptor = open(libc.path, O_RDONLY);
    struct elf_file file;
    assert_true(elf_file_open_unmapped(&file, descriptor));
    symbol_table_copy(&from_file, &file, libc.table.bias);
    elf_file_close(&file);
    close(descriptor);

    struct symbolizer *symbolizer = symbolizer_open(libc.path, NULL);
    assert_true(from_memory.by_address.count > 1000);
    for (size_t i = 0; i < from_memory.by_address.count; i++) {
        struct found_symbol symbol;
        assert_true(
            symbol_table_find(&from_memory, from_memory.by_address.ranges[i].start, &symbol));
        assert_named(&from_file, symbol.start, symbol.name);
        struct source_frame frame;
        symbolizer_lookup(symbolizer, symbol.start - libc.table.bias, true, &frame, 1);
        assert_string_equal(frame.symbol, symbol.name);
    }
    symbolizer_close(symbolizer);
    symbol_table_free(&from_file);
    symbol_table_free(&from_memory);
}

static void a_guarded_table_outlives_its_module(void **state)
{
    void *plugin = dlopen(PLUGIN, RTLD_NOW);
    void *entry = dlsym(plugin, "sized_frame");
    struct dynamic_table table = loaded_at(entry).table;
    assert_ptr_equal(dynamic_table_address(&table, "sized_frame"), entry);
    assert_null(dynamic_table_address(&table, "sized_fram"));

    dlclose(plugin);
    assert_null(dynamic_table_address(&table, "sized_frame"));
    struct symbol_table symbols = {0};
    symbol_table_copy_loaded(&symbols, &table);
    assert_int_equal(symbols.by_address.count, 0);
}

/* The linker's address may lie above the real one, so that the bias wraps around. */
static void only_a_read_only_table_lacks_its_bias(void **state)
{
    static const char strings[] = "";
    const uintptr_t biases[] = {0x1000, 0x700000000000, -(uintptr_t)0x1000,
                                (uintptr_t)strings - 0xffffffffff700000};
    for (size_t i = 0; i < sizeof biases / sizeof *biases; i++) {
        Elf64_Dyn entries[] = {{DT_STRTAB, {(uintptr_t)strings}}, {DT_NULL, {0}}};
        Elf64_Phdr segment = {PT_DYNAMIC, PF_R | PF_W, .p_vaddr = (uintptr_t)entries - biases[i]};
        assert_ptr_equal(dynamic_table_of(biases[i], &segment, 1).strings, strings);
        segment.p_flags = PF_R;
        entries[0].d_un.d_ptr -= biases[i];
        assert_ptr_equal(dynamic_table_of(biases[i], &segment, 1).strings, strings);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(of_aliases_the_one_that_programmers_call_is_kept),
        cmocka_unit_test(memory_file_and_report_agree_on_every_name_in_libc),
        cmocka_unit_test(a_guarded_table_outlives_its_module),
        cmocka_unit_test(only_a_read_only_table_lacks_its_bias),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
