/* Tells whether the main program has a JIT interface of its own. */
#include "program_jit.h"

#include <elfutils/libdwfl.h>
#include <string.h>

static bool defines_descriptor(Dwfl_Module *module)
{
    int count = dwfl_module_getsymtab(module);
    for (int i = dwfl_module_getsymtab_first_global(module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);
        if (name && symbol.st_shndx != SHN_UNDEF && strcmp(name, "__jit_debug_descriptor") == 0)
            return true;
    }
    return false;
}

bool program_has_jit_descriptor(void)
{
    /* The standard callback would also ask debuginfod servers. */
    static const Dwfl_Callbacks local_files = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    Dwfl *session = dwfl_begin(&local_files);
    Dwfl_Module *program =
        session ? dwfl_report_elf(session, "", "/proc/self/exe", -1, 0, 0) : NULL;
    bool found = program && defines_descriptor(program);
    dwfl_end(session);
    return found;
}
