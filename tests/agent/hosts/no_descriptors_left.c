/* Allocates through a plugin whose unwind table is only in its file, first while no descriptor is
 * free and then again. A preloaded tool must not give up on that file for good. */
#include "host.h"

#include <sys/resource.h>

enum {
    DESCRIPTORS = 32
};

int main(void)
{
    void *plugin = plugin_load(plugin_path(".so"));
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){DESCRIPTORS, DESCRIPTORS}) != 0)
        return SETUP_FAILED;
    while (dup(STDOUT_FILENO) >= 0)
        continue;
    plugin_call(plugin, "plugin_run");
    close(DESCRIPTORS - 1);
    plugin_call(plugin, "plugin_run");
    return report_ok();
}
