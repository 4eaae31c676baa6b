/* A small addr2line on the symbolizer, for the script tests.
 *
 * usage: name_addresses FILE [BUILD_ID]    BUILD_ID is in hex, or "inode=NUMBER"
 *
 * For each hex address on standard input it prints a line per frame, innermost first, with tabs
 * between the address, the function, FILE:LINE and SYMBOL+OFFSET. "?" stands for the unknown. */
#include "unwind/symbols/symbolizer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct file_identity parse_identity(const char *text)
{
    struct file_identity identity = {0};
    if (strncmp(text, "inode=", strlen("inode=")) == 0) {
        identity.inode = strtoull(text + strlen("inode="), NULL, 10);
        return identity;
    }
    for (; text[0] && text[1] && identity.build_id_size < BUILD_ID_MAX; text += 2)
        identity.build_id[identity.build_id_size++] =
            (uint8_t)strtoul((char[]){text[0], text[1], '\0'}, NULL, 16);
    return identity;
}

static const char *or_unknown(const char *text)
{
    return text ? text : "?";
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    struct file_identity identity = parse_identity(argc > 2 ? argv[2] : "");
    struct symbolizer *symbolizer = symbolizer_open(argv[1], argc > 2 ? &identity : NULL);
    for (char line[64]; fgets(line, sizeof line, stdin);) {
        uint64_t address = strtoull(line, NULL, 16);
        struct source_frame frames[SYMBOLIZER_MAX_FRAMES];
        size_t count = symbolizer_lookup(symbolizer, address, true, frames, SYMBOLIZER_MAX_FRAMES);
        for (const struct source_frame *frame = frames; frame < frames + count; frame++)
            printf("0x%" PRIx64 "\t%s\t%s:%" PRIu32 "\t%s+%" PRIu64 "\n", address,
                   or_unknown(frame->function), or_unknown(frame->file), frame->line,
                   or_unknown(frame->symbol), frame->symbol_offset);
    }
    symbolizer_close(symbolizer);
    return 0;
}
