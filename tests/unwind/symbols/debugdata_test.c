/* Mini-debug-info decodes in every xz layout, and damage or great size is refused. */
#include "unit.h"
#include "unwind/elf/debugdata.h"

#include <lzma.h>
#include <stdlib.h>
#include <string.h>

enum {
    CONTENT_SIZE = 5000,
    SECTION_ROOM = 1 << 17,
};

struct section {
    uint8_t bytes[SECTION_ROOM];
    size_t size;
};

static unsigned seed = 1;
static uint8_t content[CONTENT_SIZE];

/* Appends a stream whose blocks have random sizes. */
static void append_stream(struct section *section, const uint8_t *bytes, size_t size)
{
    lzma_stream stream = LZMA_STREAM_INIT;
    assert_int_equal(lzma_easy_encoder(&stream, 0, LZMA_CHECK_CRC64), LZMA_OK);
    stream.next_in = bytes;
    stream.next_out = section->bytes + section->size;
    stream.avail_out = SECTION_ROOM - section->size;
    while (stream.total_in < size) {
        stream.avail_in = 1 + (size_t)rand_r(&seed) % (size - stream.total_in);
        assert_int_equal(lzma_code(&stream, LZMA_FULL_FLUSH), LZMA_STREAM_END);
    }
    assert_int_equal(lzma_code(&stream, LZMA_FINISH), LZMA_STREAM_END);
    section->size += stream.total_out;
    lzma_end(&stream);
}

/* Two streams, each followed by up to two words of padding. */
static struct section random_section(void)
{
    for (size_t i = 0; i < CONTENT_SIZE; i++)
        content[i] = (uint8_t)(rand_r(&seed) % 7);
    struct section section = {0};
    size_t cut = (size_t)rand_r(&seed) % CONTENT_SIZE;
    append_stream(&section, content, cut);
    section.size += 4 * (size_t)(rand_r(&seed) % 3);
    append_stream(&section, content + cut, CONTENT_SIZE - cut);
    section.size += 4 * (size_t)(rand_r(&seed) % 3);
    return section;
}

static void every_layout_decodes_to_its_content(void **state)
{
    for (int round = 0; round < 30; round++) {
        struct section section = random_section();
        void *image;
        size_t size;
        assert_int_equal(debugdata_decode(section.bytes, section.size, &image, &size),
                         DEBUGDATA_OK);
        assert_int_equal(size, CONTENT_SIZE);
        assert_memory_equal(image, content, CONTENT_SIZE);
        free(image);
    }
}

static void damage_never_gives_other_content(void **state)
{
    struct section section = random_section();
    for (int round = 0; round < 1000; round++) {
        size_t kept = round % 2 ? section.size : 1 + (size_t)rand_r(&seed) % section.size;
        uint8_t *damaged = memcpy(malloc(kept), section.bytes, kept);
        damaged[(size_t)rand_r(&seed) % kept] ^= (uint8_t)(1 << rand_r(&seed) % 8);
        void *image;
        size_t size;
        if (debugdata_decode(damaged, kept, &image, &size) == DEBUGDATA_OK) {
            assert_memory_equal(image, content, size);
            free(image);
        }
        free(damaged);
    }
}

static void more_than_the_cap_is_refused(void **state)
{
    enum {
        MEBIBYTE = 1 << 20
    };
    static struct section section;
    static const uint8_t zeros[MEBIBYTE];
    size_t stream_size = 0;
    assert_int_equal(lzma_easy_buffer_encode(0, LZMA_CHECK_NONE, NULL, zeros, MEBIBYTE,
                                             section.bytes, &stream_size, SECTION_ROOM),
                     LZMA_OK);
    section.size = stream_size * (DEBUGDATA_MAX_SIZE / MEBIBYTE + 1);
    assert_true(section.size <= SECTION_ROOM);
    for (size_t i = stream_size; i < section.size; i++)
        section.bytes[i] = section.bytes[i - stream_size];
    void *image;
    size_t size;
    assert_int_equal(debugdata_decode(section.bytes, section.size, &image, &size),
                     DEBUGDATA_TOO_LARGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_decodes_to_its_content),
        cmocka_unit_test(damage_never_gives_other_content),
        cmocka_unit_test(more_than_the_cap_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
