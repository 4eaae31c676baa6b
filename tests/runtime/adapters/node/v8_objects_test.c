/* The reader of V8's strings, on objects that the test lays out, whole and damaged. */
#include "runtime/adapters/node/v8_objects.h"
#include "runtime/adapters/runtime_memory.h"
#include "unit.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <uchar.h>

enum {
    SEED = 22,
    ROUNDS = 2000,
    MAX_UNITS = 400,
    /* The types of strings. */
    WIDE = 0,
    CONCATENATED = 1,
    SLICED = 3,
    NARROW = 8,
};

struct node_runtime node;

static _Alignas(8) uint8_t heap[1 << 16];
static size_t used;

void *adapter_symbol(const struct module *module, const char *name)
{
    return NULL;
}

void adapter_append_text(char *to, size_t size, const char *text)
{
    strncat(to, text, size - 1 - strlen(to));
}

bool space_copy(void *to, uintptr_t from, size_t size)
{
    size_t at = from - (uintptr_t)heap;
    if (at > sizeof heap || size > sizeof heap - at)
        return false;
    memcpy(to, heap + at, size);
    return true;
}

static uintptr_t new_string(uint16_t type, uint32_t length, const void *body, size_t bytes)
{
    uint8_t *map = heap + used, *string = map + 24;
    uintptr_t tagged_map = (uintptr_t)map + 1;
    used += 40 + (bytes + 7) / 8 * 8;
    memcpy(map + 12, &type, sizeof type);
    memcpy(string, &tagged_map, sizeof tagged_map);
    memcpy(string + 12, &length, sizeof length);
    memcpy(string + 16, body, bytes);
    return (uintptr_t)string + 1;
}

/* A random tree that spells `units`. */
static uintptr_t new_tree(const char16_t *units, uint32_t count, int depth)
{
    uint32_t split = (uint32_t)((uint64_t)random() % ((uint64_t)count + 1));
    if (depth > 0 && random() % 2) {
        uintptr_t parts[] = {new_tree(units, split, depth - 1),
                             new_tree(units + split, count - split, depth - 1)};
        return new_string(CONCATENATED, count, parts, sizeof parts);
    }
    char16_t padded[MAX_UNITS + 2] = {'x'};
    uint8_t narrow[MAX_UNITS + 2] = {'x'};
    bool is_narrow = true;
    for (uint32_t i = 0; i < count; i++) {
        narrow[i + 1] = (uint8_t)(padded[i + 1] = units[i]);
        is_narrow &= units[i] <= UINT8_MAX;
    }
    uintptr_t slice[] = {is_narrow ? new_string(NARROW, count + 1, narrow, count + 1)
                                   : new_string(WIDE, count + 1, padded, sizeof padded),
                         (uintptr_t)1 << 32};
    return new_string(SLICED, count, slice, sizeof slice);
}

/* Fills both with the same random text; libc does the encoding. Returns the number of units. */
static uint32_t random_text(char16_t *units, char *text)
{
    static const char32_t points[] = {'a', '/', 0xe9, 0x7ff, 0x800, 0x20ac, 0x1d4b3};
    size_t kinds = 1 + (size_t)random() % (sizeof points / sizeof *points);
    uint32_t count = 0, wanted = (uint32_t)random() % MAX_UNITS;
    mbstate_t state = {0};
    while (count < wanted) {
        char32_t point = points[(size_t)random() % kinds];
        text += c32rtomb(text, point, &state);
        if (point > UINT16_MAX)
            units[count++] = (char16_t)(0xd7c0 + (point >> 10));
        units[count++] = (char16_t)(point > UINT16_MAX ? 0xdc00 + (point & 0x3ff) : point);
    }
    *text = '\0';
    return count;
}

static void a_path_keeps_its_last_whole_characters_in_any_representation(void **state)
{
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    srandom(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        char16_t units[MAX_UNITS + 1] = {0};
        char text[4 * MAX_UNITS + 1] = "";
        struct managed_name name = {0};
        used = 0;
        v8_name_by_strings(0, new_tree(units, random_text(units, text), 4), &name);
        const char *end = text;
        while (strlen(end) >= sizeof name.file || (*end & 0xc0) == 0x80)
            end++;
        assert_string_equal(name.file, end);
        assert_string_equal(name.function, "<anonymous>");
    }
}

static void a_damaged_string_gives_a_name_that_ends(void **state)
{
    srandom(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        char16_t units[MAX_UNITS + 1] = {0};
        char text[4 * MAX_UNITS + 1] = "";
        struct managed_name name = {0};
        used = 0;
        uintptr_t string = new_tree(units, random_text(units, text), 4);
        for (int i = 0; i < 16; i++)
            heap[(size_t)random() % used] = (uint8_t)random();
        v8_name_by_strings(string, string, &name);
        assert_non_null(memchr(name.function, 0, sizeof name.function));
        assert_non_null(memchr(name.file, 0, sizeof name.file));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_keeps_its_last_whole_characters_in_any_representation),
        cmocka_unit_test(a_damaged_string_gives_a_name_that_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
