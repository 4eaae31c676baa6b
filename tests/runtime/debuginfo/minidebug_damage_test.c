/* A library with random damage to its headers, symbols and debug sections never upsets minidebug.
 */
#include "unit.h"

#include "seeded.h"

#include <glib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void damaged_files_are_refused_or_converted(void **state)
{
    (void)state;
    g_autofree char *sample = NULL;
    size_t size;
    assert_true(g_file_get_contents(SAMPLE, &sample, &size, NULL));
    for (long round = seeded_rounds(1500); round > 0; round--) {
        g_autofree uint8_t *bytes = g_memdup2(sample, size);
        for (unsigned left = 1 + below(6); left > 0; left--) {
            /* The headers are at the two ends. */
            size_t distance = below(2) ? below(size) : of_any_width(11) % size;
            bytes[below(3) ? size - 1 - distance : distance] = below(2) ? below(256) : below(32);
        }
        assert_int_equal(LLVMFuzzerTestOneInput(bytes, below(20) ? size : below(size)), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(damaged_files_are_refused_or_converted)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
