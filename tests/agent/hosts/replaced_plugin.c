/* Loads a plugin from a path with spaces, renames an unrelated file over it as a package
 * upgrade would, and only then allocates through it. A preloaded tool must not trust the file
 * now found at that path. */
#include "host.h"

int main(void)
{
    char live[4200], next[4200];
    snprintf(live, sizeof live, "%s/my plugin (v1) XXXXXX", temp_root());
    snprintf(next, sizeof next, "%s/my plugin (v2) XXXXXX", temp_root());
    copy_into(mkstemp(live), plugin_path(".so"));
    copy_into(mkstemp(next), plugin_path(""));
    void *lib = dlopen(live, RTLD_NOW);
    if (rename(next, live) == 0 && lib)
        plugin_call(lib, "plugin_run");
    unlink(live);
    if (!lib)
        return SETUP_FAILED;
    return report_ok();
}
