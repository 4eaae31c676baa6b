/* The register-map codec and pool, without DEX files. */
#include "dex_exercise.h"
#include "unit.h"

#include <pthread.h>
#include <stackshake/register_map.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ENTRIES = 200,
    MAX_WIDTH = 255,
    RANDOM_MAPS = 1500,
    THREADS = 4,
};

struct entries {
    enum shake_register_map_format format;
    size_t width, count;
    uint16_t addresses[MAX_ENTRIES];
    uint8_t vectors[MAX_ENTRIES * MAX_WIDTH];
};

static size_t below(size_t limit)
{
    return (size_t)random() % limit;
}

/* Mostly small steps and few flips, as in real code, with some of everything else. */
static void make_random_entries(struct entries *entries)
{
    bool wide = below(2);
    entries->format = wide ? SHAKE_REGISTER_MAP_COMPACT16 : SHAKE_REGISTER_MAP_COMPACT8;
    entries->width = below(8) ? below(6) : below(MAX_WIDTH + 1);
    size_t wanted = below(4) ? below(12) : below(MAX_ENTRIES), width = entries->width, count = 0;
    uint8_t vector[MAX_WIDTH] = {0};
    for (size_t address = below(150); count < wanted && address < (wide ? 65536 : 256); count++) {
        for (size_t flips = below(5) ? below(3) : below(40); width && flips > 0; flips--)
            vector[below(width)] ^= 1 << below(8);
        entries->addresses[count] = address;
        memcpy(entries->vectors + count * width, vector, width);
        address += 1 + (below(10) ? below(9) : below(20000));
    }
    entries->count = count;
}

static struct shake_register_map *encode(const struct entries *entries)
{
    struct shake_register_map *map =
        shake_register_map_encode(entries->format, entries->width, entries->count,
                                  entries->addresses, entries->vectors, NULL);
    assert_non_null(map);
    return map;
}

static void assert_decodes_to(const struct shake_register_map *encoded, const struct entries *want)
{
    size_t size;
    const void *bytes = shake_register_map_bytes(encoded, &size);
    assert_null(shake_register_map_decode(bytes, size - 1, NULL));
    struct shake_register_map *map = shake_register_map_decode(bytes, size, NULL);
    assert_non_null(map);
    assert_int_equal(shake_register_map_count(map), want->count);
    assert_int_equal(shake_register_map_width(map), want->width);
    for (size_t i = 0; i < want->count; i++) {
        const uint8_t *vector = shake_register_map_find(map, want->addresses[i]);
        assert_non_null(vector);
        assert_memory_equal(vector, want->vectors + i * want->width, want->width);
        if (i + 1 == want->count || want->addresses[i + 1] != want->addresses[i] + 1)
            assert_null(shake_register_map_find(map, want->addresses[i] + 1));
    }
    shake_register_map_free(map);
}

static void assert_bytes(const struct shake_register_map *map, const char *want, size_t want_size)
{
    size_t size;
    const void *bytes = shake_register_map_bytes(map, &size);
    assert_int_equal(size, want_size);
    assert_memory_equal(bytes, want, size);
}

static void every_format_round_trips(void **state)
{
    static struct entries entries;
    size_t compressed[SHAKE_REGISTER_MAP_DIFFERENTIAL] = {0};
    srandom(1);
    for (int round = 0; round < RANDOM_MAPS; round++) {
        make_random_entries(&entries);
        struct shake_register_map *plain = encode(&entries), *map = encode(&entries);
        assert_decodes_to(plain, &entries);

        size_t plain_size, size;
        bool changed = shake_register_map_compress(map);
        shake_register_map_bytes(plain, &plain_size);
        shake_register_map_bytes(map, &size);
        assert_int_equal(changed, size < plain_size);
        assert_int_equal(shake_register_map_plain_size(map), plain_size);
        assert_decodes_to(map, &entries);
        assert_true(shake_register_map_equal(map, plain));
        compressed[entries.format] += changed;
        shake_register_map_free(map);
        shake_register_map_free(plain);
    }
    assert_in_range(compressed[SHAKE_REGISTER_MAP_COMPACT8], 100, RANDOM_MAPS);
    assert_in_range(compressed[SHAKE_REGISTER_MAP_COMPACT16], 100, RANDOM_MAPS);
}

static void encodings_have_the_bytes_that_dalvik_reads(void **state)
{
    static const struct entries pair = {SHAKE_REGISTER_MAP_COMPACT8, 1, 2, {0, 2}, {2, 3}};
    static const struct entries far = {SHAKE_REGISTER_MAP_COMPACT16, 1, 2, {128, 0x1234}, {2, 3}};
    static const struct entries same = {
        SHAKE_REGISTER_MAP_COMPACT8, 1, 5, {0, 3, 5, 7, 9}, {13, 13, 13, 13, 13}};
    struct shake_register_map *maps[] = {encode(&pair), encode(&far), encode(&same)};
    for (size_t i = 0; i < 3; i++)
        shake_register_map_compress(maps[i]);
    assert_bytes(maps[0], "\x02\x01\x02\x00\x00\x02\x02\x03", 8);
    assert_bytes(maps[1], "\x03\x01\x02\x00\x80\x00\x02\x34\x12\x03", 10);
    assert_bytes(maps[2], "\x04\x01\x05\x00\x06\x00\x0d\x0a\x09\x09\x09", 11);
    assert_false(shake_register_map_equal(maps[0], maps[1]));
    for (size_t i = 0; i < 3; i++)
        shake_register_map_free(maps[i]);
}

static void entries_that_a_format_cannot_hold_are_refused(void **state)
{
    struct shake_format_error error;
    const uint8_t vectors[3] = {0};
    assert_null(shake_register_map_encode(SHAKE_REGISTER_MAP_COMPACT8, 1, 2, (uint16_t[]){1, 256},
                                          vectors, &error));
    assert_int_equal(error.offset, 1);
    assert_null(shake_register_map_encode(SHAKE_REGISTER_MAP_COMPACT16, 1, 3, (uint16_t[]){1, 5, 5},
                                          vectors, &error));
    assert_int_equal(error.offset, 2);
    assert_null(shake_register_map_encode(SHAKE_REGISTER_MAP_COMPACT16, 256, 0, NULL, NULL, NULL));
}

static void a_damaged_map_is_refused_at_its_offset(void **state)
{
    static const struct {
        const char *bytes;
        size_t size, offset;
    } cases[] = {
        {"\x00\x00\x00\x00", 4, 0},                     /* the format */
        {"\x02\x01\x02\x00\x05\x00\x05\x00", 8, 6},     /* the same address twice */
        {"\x04\x01\x02\x00\x03\x00\x00\x80", 8, 7},     /* v8 in one byte */
        {"\x04\x00\x02\x00\x04\x7f\x0f\x81\x01", 9, 6}, /* address 256 in one byte */
        {"\x04\x00\x01\x00\x02\x00\x08", 7, 6},         /* a key too many */
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct shake_format_error error;
        assert_null(shake_register_map_decode(cases[i].bytes, cases[i].size, &error));
        assert_int_equal(error.offset, cases[i].offset);
    }
}

struct race {
    pthread_barrier_t start;
    struct shake_register_map *map;
};

static void *look_up(void *context)
{
    struct race *race = context;
    pthread_barrier_wait(&race->start);
    return (void *)shake_register_map_find(race->map, 7);
}

static void threads_share_one_expansion(void **state)
{
    static struct entries entries = {SHAKE_REGISTER_MAP_COMPACT8, MAX_WIDTH, MAX_ENTRIES, {0}, {0}};
    for (size_t i = 0; i < MAX_ENTRIES; i++)
        entries.addresses[i] = entries.vectors[i * MAX_WIDTH] = i;
    for (int round = 0; round < 50; round++) {
        struct race race = {.map = encode(&entries)};
        pthread_t threads[THREADS];
        assert_true(shake_register_map_compress(race.map));
        pthread_barrier_init(&race.start, NULL, THREADS);
        for (size_t i = 0; i < THREADS; i++)
            assert_int_equal(pthread_create(&threads[i], NULL, look_up, &race), 0);
        for (size_t i = 0; i < THREADS; i++) {
            void *vector;
            pthread_join(threads[i], &vector);
            assert_ptr_equal(vector, shake_register_map_find(race.map, 7));
            assert_int_equal(*(uint8_t *)vector, 7);
        }
        pthread_barrier_destroy(&race.start);
        shake_register_map_free(race.map);
    }
}

static void a_pool_has_dalviks_layout(void **state)
{
    static const struct entries pair = {SHAKE_REGISTER_MAP_COMPACT8, 1, 2, {0, 2}, {2, 3}};
    static const char want[] = "\x03\0\0\0\x10\0\0\0\0\0\0\0\x20\0\0\0"
                               "\x02\0\0\0\x01\x02\x01\x02\x00\x00\x02\x02\x03\0\0\0\0\0\0";
    struct shake_register_map *maps[] = {NULL, encode(&pair)};
    struct shake_register_pool *pool =
        shake_register_pool_encode(3, (uint32_t[]){2, SHAKE_REGISTER_POOL_ABSENT, 0}, maps, NULL);
    size_t size;
    const void *bytes = shake_register_pool_bytes(pool, &size);
    assert_int_equal(size, sizeof want);
    assert_memory_equal(bytes, want, size);
    assert_true(shake_register_map_equal(shake_register_pool_find(pool, 0, 1), maps[1]));
    assert_null(shake_register_pool_find(pool, 0, 2));
    assert_null(shake_register_pool_find(pool, 1, 0));
    assert_null(shake_register_pool_find(pool, 3, 0));
    shake_register_pool_free(pool);
    shake_register_map_free(maps[1]);
}

static void a_damaged_pool_is_refused_or_consistent(void **state)
{
    static struct entries entries;
    size_t refusals = 0, size;
    srandom(2);
    for (int round = 0; round < RANDOM_MAPS; round++) {
        make_random_entries(&entries);
        struct shake_register_map *map = encode(&entries);
        shake_register_map_compress(map);
        struct shake_register_pool *pool =
            shake_register_pool_encode(1, (uint32_t[]){1}, &map, NULL);
        const void *bytes = shake_register_pool_bytes(pool, &size);
        uint8_t *damaged = memcpy(malloc(size), bytes, size);
        damaged[below(size)] ^= 1 << below(8);
        refusals += !exercise_register_maps(damaged, size);
        free(damaged);
        shake_register_pool_free(pool);
        shake_register_map_free(map);
    }
    assert_in_range(refusals, RANDOM_MAPS / 10, RANDOM_MAPS - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_round_trips),
        cmocka_unit_test(encodings_have_the_bytes_that_dalvik_reads),
        cmocka_unit_test(entries_that_a_format_cannot_hold_are_refused),
        cmocka_unit_test(a_damaged_map_is_refused_at_its_offset),
        cmocka_unit_test(threads_share_one_expansion),
        cmocka_unit_test(a_pool_has_dalviks_layout),
        cmocka_unit_test(a_damaged_pool_is_refused_or_consistent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
