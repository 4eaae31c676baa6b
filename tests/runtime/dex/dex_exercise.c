/* Calls everything that reads a kind of input, and checks the results against each other. */
#include "dex_exercise.h"

#include <stackshake/dex.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition);                        \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

struct position_check {
    const struct shake_dex *dex;
    const struct shake_dex_method *method;
    int64_t last_pc;
    uint32_t last_line;
};

static bool refused(struct shake_format_error error)
{
    REQUIRE(error.reason && error.reason[0]);
    return false;
}

static void exercise_map(const struct shake_register_map *map)
{
    uint32_t address;
    for (size_t i = 0; i < shake_register_map_count(map); i++) {
        const uint8_t *vector = shake_register_map_entry(map, i, &address);
        REQUIRE(vector && vector == shake_register_map_find(map, address));
    }
    size_t size;
    const void *bytes = shake_register_map_bytes(map, &size);
    struct shake_register_map *copy = shake_register_map_decode(bytes, size, NULL);
    REQUIRE(copy);
    shake_register_map_compress(copy);
    REQUIRE(shake_register_map_equal(map, copy));
    shake_register_map_free(copy);
}

bool exercise_register_maps(const uint8_t *bytes, size_t size)
{
    struct shake_format_error error = {0};
    struct shake_register_map *single = shake_register_map_decode(bytes, size, &error);
    if (single)
        exercise_map(single);
    shake_register_map_free(single);

    struct shake_register_pool *pool = shake_register_pool_decode(bytes, size, &error);
    if (!pool)
        return refused(error);
    const struct shake_register_map *map;
    for (size_t class_index = 0; class_index < size / 4; class_index++)
        for (size_t i = 0; (map = shake_register_pool_find(pool, class_index, i)); i++)
            exercise_map(map);
    shake_register_pool_free(pool);
    return true;
}

static void check_position(void *context, uint32_t pc, uint32_t line)
{
    struct position_check *check = context;
    REQUIRE(pc > check->last_pc && pc < check->method->code_units);
    check->last_pc = pc;
    check->last_line = line;
}

static void add_size(void *total, const struct shake_dex_method *method, size_t code, size_t debug)
{
    REQUIRE(method->code || code + debug == 0);
    *(size_t *)total += code + debug;
}

static bool exercise_method(const struct shake_dex *dex, const struct shake_dex_method *method)
{
    char name[24];
    size_t length = shake_dex_method_name(dex, method, method->id % 2, name, sizeof name);
    REQUIRE(strlen(name) == (length < sizeof name ? length : sizeof name - 1));

    uint32_t pc;
    const char *file;
    const struct shake_dex_method *holder = shake_dex_method_at(dex, method->code, &pc);
    REQUIRE(!holder || holder->code + pc == method->code);

    struct shake_format_error error = {0};
    struct position_check check = {dex, method, -1, 0};
    bool sound = shake_dex_positions(dex, method, check_position, &check, &error);
    uint32_t line = shake_dex_line(dex, method, check.last_pc, &file);
    REQUIRE(!sound || line == check.last_line);
    return sound || refused(error);
}

static bool exercise_one_dex(const struct shake_dex *dex, size_t size)
{
    bool sound = true;
    const struct shake_dex_method *method;
    for (size_t i = 0; (method = shake_dex_method(dex, i)); i++)
        sound &= exercise_method(dex, method);

    struct shake_format_error error = {0};
    size_t total = 0;
    sound &= shake_dex_sizes(dex, add_size, &total, &error) || refused(error);
    REQUIRE(total <= 2 * size);

    struct shake_register_pool *pool = shake_dex_register_pool(dex, &error);
    sound &= pool || refused(error);
    shake_register_pool_free(pool);
    return sound;
}

bool exercise_dex(const uint8_t *bytes, size_t size)
{
    bool sound = true;
    size_t header = 0;
    do {
        struct shake_format_error error = {0};
        struct shake_dex *dex = shake_dex_open(bytes, size, header, &error);
        if (!dex) {
            REQUIRE(error.offset <= size);
            return refused(error);
        }
        sound &= exercise_one_dex(dex, size);
        header = shake_dex_next(dex);
        shake_dex_close(dex);
    } while (header);
    return sound;
}

static void check_frame(void *unused, const struct shake_source_frame *frame)
{
    (void)unused;
    REQUIRE(frame->class_name && frame->method && frame->line <= INT32_MAX);
}

bool exercise_mapping(const uint8_t *bytes, size_t size)
{
    const uint8_t *trace = size ? memchr(bytes, '\f', size) : NULL;
    size_t mapping_size = trace ? (size_t)(trace - bytes) : size;
    struct shake_format_error error = {0};
    struct shake_mapping *mapping = shake_mapping_parse((const char *)bytes, mapping_size, &error);
    if (!mapping) {
        REQUIRE(error.offset < size);
        return refused(error);
    }

    uint32_t carry = 0;
    for (uint32_t line = 0; line < 3; line++)
        shake_mapping_restore(mapping, "a", "a", line, &carry, check_frame, NULL);
    if (trace) {
        FILE *input = fmemopen((void *)trace, size - mapping_size, "r");
        FILE *output = fopen("/dev/null", "w");
        REQUIRE(input && output);
        bool copied = shake_mapping_retrace(mapping, input, output, &error);
        REQUIRE(copied == !memchr(trace, 0, size - mapping_size));
        fclose(output);
        fclose(input);
    }
    shake_mapping_free(mapping);
    return true;
}
