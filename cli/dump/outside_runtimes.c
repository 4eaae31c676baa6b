/* Finds the managed runtimes in another process or a core. */
#include "outside_runtimes.h"

#include "agent/shared/dump_protocol.h"
#include "runtime/adapters/runtime_facts.h"
#include "unwind/modules/mapped_modules.h"

#include <fnmatch.h>

/* The parts of adapters that only read memory. A runtime's facts have the same name. */
extern const struct adapter python_reader, ruby_reader;
static const struct adapter *const readers[] = {&ruby_reader, &python_reader};

/* The agent defines some of the runtimes' functions too. */
static const struct module *module_that_defines(const char *symbol)
{
    for (size_t i = 0; mapped_module(i); i++)
        if (!strstr(mapped_module(i)->path, AGENT_FILE_SUFFIX) &&
            adapter_symbol(mapped_module(i), symbol))
            return mapped_module(i);
    return NULL;
}

static bool is_present(const struct runtime_facts *facts)
{
    for (size_t i = 0; facts->modules && mapped_module(i); i++) {
        const char *name = basename(mapped_module(i)->path);
        g_autofree char *plain = g_strndup(name, strcspn(name, " ")); /* without "(deleted)" */
        if (fnmatch(facts->modules, plain, FNM_EXTMATCH) == 0)
            return true;
    }
    return false;
}

static const struct adapter *reader_for(const struct runtime_facts *facts)
{
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
        if (g_strcmp0(readers[i]->name, facts->title) == 0)
            return readers[i];
    return NULL;
}

const struct adapter *const *outside_runtimes_attach(GString *remark)
{
    static const struct adapter *attached[G_N_ELEMENTS(readers) + 1];
    size_t count = 0;
    for (const struct runtime_facts *const *facts = runtime_facts; *facts; facts++) {
        const struct adapter *reader = reader_for(*facts);
        const struct module *module = reader ? module_that_defines(reader->marker) : NULL;
        const char *refusal = NULL;
        if (module && !(refusal = reader->attach(module)))
            attached[count++] = reader;
        else if (!module && !(*facts)->has_no_frames && is_present(*facts))
            refusal = reader ? "its file or its symbols are missing"
                             : "it cannot be read from outside. A running process that was started "
                               "with 'stackshake run' shows them";
        if (refusal)
            g_string_append_printf(remark, "%s: its frames are not shown: %s.\n", (*facts)->title,
                                   refusal);
    }
    return attached;
}
