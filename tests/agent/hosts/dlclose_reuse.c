/* Unloads a plugin and loads a second one that lands on the same addresses but has a much
 * smaller stack frame, allocating through each. A preloaded tool must not apply the first
 * plugin's unwind rules or names to the second. */
#include "host.h"

OWN_FRAME static void *run_plugin(const char *suffix, const char *symbol)
{
    void *lib = plugin_load(plugin_path(suffix));
    void *entry = dlsym(lib, symbol);
    plugin_call(lib, symbol);
    dlclose(lib);
    return entry;
}

int main(void)
{
    int reused = 0;
    for (int i = 0; i < 3; i++) {
        void *first = run_plugin(".so", "first_plugin_frame");
        reused |= first == run_plugin(".2.so", "second_plugin_frame");
    }
    if (!reused)
        fputs("note: the plugins never shared an address\n", stderr);
    return report_ok();
}
