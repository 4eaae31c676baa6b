/* Loads a plugin that brings its own library under the soname libz.so.1, as Python wheels and
 * conda programs do. A preloaded tool must not have loaded the system's copy under that name
 * where the program's loader would reuse it. */
#include "host.h"

#include <string.h>

int main(void)
{
    victim_alloc();
    void *lib = plugin_load(plugin_path(".so"));
    const char *(*plugin_zlib)(void) = dlsym(lib, "plugin_zlib");
    if (strcmp(plugin_zlib(), "bundled") != 0) {
        printf("the plugin got zlib %s\n", plugin_zlib());
        return 1;
    }
    return report_ok();
}
