/* Any bytes are either refused with a message, or become an ELF file with the new section. */
#include "runtime/debuginfo/minidebug/input_elf.h"
#include "runtime/debuginfo/minidebug/minidebug.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct byte_sink input = {0}, output;
    sink_bytes(&input, data, size);
    sink_trim(&input); /* so that the sanitizer sees a read past its end */
    struct shake_minidebug_report report = {0};
    int error =
        minidebug_convert("input", input.bytes, size, SHAKE_MINIDEBUG_LINES, &output, &report);
    if ((error != 0) != (report.error[0] != '\0'))
        abort();
    if (!error) {
        Elf *elf = elf_memory((char *)output.bytes, output.size);
        size_t names;
        GElf_Shdr header;
        if (elf_getshdrstrndx(elf, &names) != 0 ||
            !gelf_getshdr(elf_getscn(elf, names - 1), &header) ||
            header.sh_size != report.section_size)
            abort();
        elf_end(elf);
    }
    sink_free(&input);
    sink_free(&output);
    return 0;
}
