/* Fuzzes the reading of an ELF file's CFI, symbols and mini-debug-info. */
#include "exercise.h"
#include "unwind/elf/elf_notes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct elf_tables tables = {.image = exact_copy(data, size), .image_size = size};
    exercise_tables(&tables);
    elf_notes_build_id(cursor_over(tables.image, size), size % 2 ? 4 : 8);
    elf_tables_free(&tables);
    return 0;
}
