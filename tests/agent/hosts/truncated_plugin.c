/* Cuts a loaded plugin's file short after its code, so that reading its unwind tables would raise
 * SIGBUS, and allocates through it. */
#include "host.h"

int main(void)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/plugin XXXXXX", temp_root());
    int file = mkstemp(path);
    copy_into(file, plugin_path(".so"));
    int (*run)(void (*)(void)) = dlsym(plugin_load(path), "plugin_run");
    unlink(path);

    Dl_info plugin;
    off_t page = sysconf(_SC_PAGESIZE);
    if (!dladdr(run, &plugin) ||
        ftruncate(file, (((char *)run - (char *)plugin.dli_fbase) / page + 1) * page) != 0)
        return SETUP_FAILED;
    run(victim_alloc);
    report_ok();
    fflush(stdout);
    _exit(0); /* the plugin's destructors have lost their data */
}
