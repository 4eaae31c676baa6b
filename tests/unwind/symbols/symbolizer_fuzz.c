/* Any bytes, as the ELF image of a JIT. */
#include "unwind/symbols/symbolizer.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static volatile size_t sink; /* makes the strings be read */
    struct symbolizer *symbolizer = symbolizer_open_image(data, size);
    /* An object file's code starts at 0, and a small library's ends before 0x2000. */
    for (uint64_t address = 0; address < 0x2000; address += 13) {
        struct source_frame frames[4];
        size_t count = symbolizer_lookup(symbolizer, address, true, frames, 4);
        for (const struct source_frame *frame = frames; frame < frames + count; frame++)
            sink += strlen(frame->function ? frame->function : "") +
                    strlen(frame->file ? frame->file : "");
    }
    symbolizer_close(symbolizer);
    return 0;
}
