/* Finds the managed runtimes in another process or a core. */
#include "outside_runtimes.h"

#include "agent/shared/dump_protocol.h"
#include "unwind/modules/mapped_modules.h"

#include <string.h>

/* The parts of adapters that only read memory. */
extern const struct adapter python_reader, ruby_reader;

/* The other runtimes with frames of their own have only a name and a marker here. */
static const struct adapter *const runtimes[] = {
    &ruby_reader,
    &python_reader,
    &(const struct adapter){.name = "HotSpot", .marker = "JVM_FindLoadedClass"},
    &(const struct adapter){.name = "Lua", .marker = "lua_gettop"},
    &(const struct adapter){.name = "Node", .marker = "napi_module_register"},
    &(const struct adapter){.name = "OCaml", .marker = "caml_minor_collection"},
    &(const struct adapter){.name = "R", .marker = "setup_Rmainloop"},
};

/* The agent defines some of the runtimes' functions too. */
static const struct module *module_that_defines(const char *symbol)
{
    for (size_t i = 0; mapped_module(i); i++)
        if (!strstr(mapped_module(i)->path, AGENT_FILE_SUFFIX) &&
            adapter_symbol(mapped_module(i), symbol))
            return mapped_module(i);
    return NULL;
}

const struct adapter *const *outside_runtimes_attach(GString *remark)
{
    static const struct adapter *attached[G_N_ELEMENTS(runtimes) + 1];
    for (size_t i = 0, count = 0; i < G_N_ELEMENTS(runtimes); i++) {
        const struct adapter *runtime = runtimes[i];
        const struct module *module = module_that_defines(runtime->marker);
        if (!module)
            continue;
        const char *refusal = runtime->attach
                                  ? runtime->attach(module)
                                  : "it cannot be read from outside, only by the agent of "
                                    "'stackshake run' in a running process";
        if (refusal)
            g_string_append_printf(remark, "%s: its frames are not shown: %s.\n", runtime->name,
                                   refusal);
        else
            attached[count++] = runtime;
    }
    return attached;
}
