/* Decides whether a runtime's functions need detours, and makes them. */
#include "inner_calls.h"

#include "function_span.h"
#include "unwind/elf/elf_notes.h"
#include "unwind/patch/detour.h"

static bool names_symbol(const Elf64_Rela *relocations, size_t count, size_t symbol)
{
    for (size_t i = 0; i < count; i++)
        if (ELF64_R_SYM(relocations[i].r_info) == symbol)
            return true;
    return false;
}

/* Whether the library asks the loader for its own function, and takes what a preload offers. */
static bool lets_loader_bind(const struct dynamic_table *library, const char *function)
{
    for (const Elf64_Dyn *entry = library->entries; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_SYMBOLIC ||
            (entry->d_tag == DT_FLAGS && entry->d_un.d_val & DF_SYMBOLIC))
            return false;
    size_t symbol = (size_t)(dynamic_table_find(library, function) - library->symbols);
    return names_symbol(library->calls, library->call_count, symbol) ||
           names_symbol(library->relocations, library->relocation_count, symbol);
}

/* The function that an interposer stands for. It is empty if this version has none, or if another
 * library's comes first. */
static struct function_span hooked_function(struct interposer *interposer,
                                            const struct dynamic_table *runtime,
                                            const struct module *program)
{
    const Elf64_Sym *symbol = dynamic_table_find(runtime, interposer->name);
    if (!symbol)
        return function_span_at(program ? (uintptr_t)adapter_any_symbol(program, interposer->name)
                                        : 0);
    uintptr_t start = runtime->bias + symbol->st_value;
    bool is_meant = program || (uintptr_t)interposer_resolve(interposer) == start;
    return (struct function_span){is_meant ? start : 0, symbol->st_size};
}

const char *inner_calls_hook(const struct adapter *adapter, const struct dynamic_table *runtime)
{
    const struct inner_calls *wanted = &adapter->inner_calls;
    if (!(wanted->modes & 1U << adapter_host.mode))
        return NULL;
    const struct module *program = adapter_program();
    if (program && !adapter_module_holds(program, (uintptr_t)runtime->segments))
        program = NULL;
    if (!program && (!wanted->sample || lets_loader_bind(runtime, wanted->sample)))
        return NULL;

    bool made_all = true;
    FOR_EACH_INTERPOSER (entry) {
        struct interposer *interposer = *entry;
        if (interposer->adapter != adapter)
            continue;
        struct function_span function = hooked_function(interposer, runtime, program);
        if (!function.start)
            continue;
        interposer->has_detour =
            detour_make(runtime, (struct detour){function.start, function.size, interposer->own,
                                                 &interposer->real});
        made_all &= interposer->has_detour;
    }
    if (!made_all)
        return "some of its functions could not be hooked, so allocations and frames may be "
               "missing";
    return adapter_host.observing ? wanted->unseen : NULL;
}

bool inner_calls_leave_identity(const struct dynamic_table *runtime)
{
    for (size_t i = 0; i < runtime->segment_count; i++) {
        const Elf64_Phdr *segment = &runtime->segments[i];
        if (segment->p_type != PT_NOTE)
            continue;
        struct cursor notes =
            cursor_over((const void *)(runtime->bias + segment->p_vaddr), segment->p_filesz);
        if (elf_notes_build_id(notes, segment->p_align).at)
            return true;
    }
    return false;
}
