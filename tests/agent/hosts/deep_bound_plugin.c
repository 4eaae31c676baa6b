/* Loads a plugin with RTLD_DEEPBIND, so that it looks for malloc in libc before any preloaded tool.
 * The plugin is found through this program's RUNPATH, which a wrapper of dlopen could hide. */
#define OWN_VICTIM_ALLOC
#include "host.h"

int main(void)
{
    void *plugin = dlopen("deep_bound_plugin.so", RTLD_LAZY | RTLD_DEEPBIND);
    if (!plugin)
        return 1;
    ((void (*)(void))dlsym(plugin, "plugin_run"))();
    return report_ok();
}
