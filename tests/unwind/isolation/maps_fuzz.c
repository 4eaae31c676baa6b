/* Fuzzes the readers of the two text maps: /proc's and perf's. */
#include "unwind/jit/perf_map.h"
#include "unwind/space/maps.h"

#include <stdlib.h>
#include <string.h>

static char *text_of(const uint8_t *data, size_t size)
{
    char *text = calloc(1, size + 1);
    if (!text)
        abort();
    return size ? memcpy(text, data, size) : text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct maps maps;
    if (maps_parse(&maps, text_of(data, size)))
        for (const struct mapping *each = maps.mappings; each < maps.mappings + maps.count; each++)
            if (maps_find(&maps, each->start) != each || maps_find(&maps, each->end) == each ||
                strlen(each->name) > size)
                abort();
    maps_free(&maps);

    struct range_map names = {0};
    char *text = text_of(data, size);
    if (perf_map_parse(&names, text, size) > size)
        abort();
    perf_map_clear(&names);
    free(text);
    return 0;
}
