/* Rewrites a DEX file from smali into the forms that only Android's own tools produce:
 *
 *     dex_variant shared INPUT > OUTPUT      all methods share one debug item, as from R8
 *     dex_variant container INPUT > OUTPUT   version 041; the first class gets a file of its own
 *     dex_variant odex INPUT POOL > OUTPUT   an .odex file with POOL as its register maps
 *
 * The offsets are those of the DEX specification, on purpose not taken from the product. */
#include <stackshake/dex.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    CAPACITY = 1 << 20,
    SHARED_POSITIONS = 1000,
};

static uint32_t words[CAPACITY / 4];
static uint8_t *const file = (uint8_t *)words;
static size_t size;

static size_t append(const void *bytes, size_t count)
{
    size_t start = size;
    memcpy(file + size, bytes, count);
    size += count;
    return start;
}

static size_t append_file(const char *path)
{
    FILE *stream = fopen(path, "rb");
    if (!stream)
        abort();
    size_t count = fread(file + size, 1, CAPACITY / 4, stream);
    fclose(stream);
    size += count;
    return count;
}

static void seal(size_t header, size_t end)
{
    words[(header + 0x20) / 4] = end - header;
    words[(header + 0x08) / 4] = adler32(1, file + header + 12, end - header - 12);
}

static void share_one_item(void)
{
    struct shake_dex *dex = shake_dex_open(file, size, 0, NULL);
    size_t item = append("\x01\x00\x0e", 3); /* line 1, no parameters, a position at pc 0 */
    for (int pc = 1; pc < SHARED_POSITIONS; pc++)
        append("\x1e", 1); /* one more code unit, one more line */
    append("", 1);

    const struct shake_dex_method *method;
    for (size_t i = 0; (method = shake_dex_method(dex, i)); i++)
        if (method->code)
            words[((const uint8_t *)method->code - file - 8) / 4] = item;
    shake_dex_close(dex);
    seal(0, size);
}

static void make_container(void)
{
    /* The longer header needs the place where the string identifiers start. */
    words[0x3c / 4] = append(file + words[0x3c / 4], 4UL * words[0x38 / 4]);
    memcpy(file + 4, "041", 4);
    words[0x24 / 4] = 0x78;
    words[0x70 / 4] = size + 0x78;
    words[0x74 / 4] = 0;

    size_t second = append(file, 0x78);
    words[(second + 0x74) / 4] = second;
    words[(second + 0x60) / 4] -= 1;
    words[(second + 0x64) / 4] += 32;
    words[0x60 / 4] = 1;
    seal(0, second);
    seal(second, size);
}

static void make_odex(const char *dex_path, const char *pool_path)
{
    append("dey\n036", 8);
    words[2] = size = 40;
    words[3] = append_file(dex_path);
    words[4] = words[6] = size = (size + 7) & ~7UL;
    size_t chunk = append("PAMR....", 8);
    words[chunk / 4 + 1] = append_file(pool_path);
    size = (size + 7) & ~7UL;
    append("DNEA\0\0\0", 8);
    words[7] = size - chunk;
    words[9] = adler32(1, file + chunk, size - chunk);
}

int main(int argc, char **argv)
{
    if (argc == 4) {
        make_odex(argv[2], argv[3]);
    } else if (argc == 3 && append_file(argv[2])) {
        if (strcmp(argv[1], "shared") == 0)
            share_one_item();
        else
            make_container();
    }
    return size == 0 || fwrite(file, 1, size, stdout) != size;
}
