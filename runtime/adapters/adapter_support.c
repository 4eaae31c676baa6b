/* The functions of adapter.h that know nothing of the adapter table. */
#include "adapters.h"
#include "unwind/base/thread_blocks.h"
#include "unwind/patch/patcher.h"
#include "unwind/space/space.h"
#include "unwind/walk/frame_symbol.h"

#include <string.h>

struct dynamic_table adapter_module_table(const struct module *module)
{
    if (!space_is_own())
        return dynamic_table_guarded(module->bias, module->segments, module->segment_count,
                                     space_copy);
    return dynamic_table_at(module->bias, (const Elf64_Ehdr *)page_start(module->start));
}

void *adapter_symbol(const struct module *module, const char *name)
{
    /* A static program exports nothing. */
    if (!space_is_own() && module->is_program)
        return (void *)module_symbol_find(module, name);
    struct dynamic_table table = adapter_module_table(module);
    return dynamic_table_address(&table, name);
}

void *adapter_any_symbol(const struct module *module, const char *name)
{
    return module->is_program ? (void *)module_symbol_find(module, name)
                              : adapter_symbol(module, name);
}

const struct module *adapter_program(void)
{
    return module_at(space_auxiliary_value(AT_PHDR));
}

void *adapter_variable(const struct module *runtime, const char *name)
{
    const struct module *program = adapter_program();
    void *copy = program ? adapter_symbol(program, name) : NULL;
    return copy ? copy : adapter_symbol(runtime, name);
}

static bool has_symbol(const struct module *module, const char *prefix, bool defined)
{
    struct dynamic_table table = adapter_module_table(module);
    size_t length = strlen(prefix), count = dynamic_table_size(&table);
    for (size_t i = 1; i < count; i++)
        if ((table.symbols[i].st_shndx != SHN_UNDEF) == defined &&
            strncmp(table.strings + table.symbols[i].st_name, prefix, length) == 0)
            return true;
    return false;
}

bool adapter_module_defines(const struct module *module, const char *prefix)
{
    return has_symbol(module, prefix, true);
}

bool adapter_module_imports(const struct module *module, const char *prefix)
{
    return has_symbol(module, prefix, false);
}

static void rebind_among(const struct dynamic_table *table, const Elf64_Rela *imports, size_t count,
                         const char *name, const void *hook)
{
    struct patcher patcher = {0};
    for (const Elf64_Rela *import = imports; import < imports + count; import++) {
        const Elf64_Sym *symbol = &table->symbols[ELF64_R_SYM(import->r_info)];
        uintptr_t *slot = (uintptr_t *)(table->bias + import->r_offset);
        if (symbol->st_shndx == SHN_UNDEF && strcmp(table->strings + symbol->st_name, name) == 0)
            patcher_store(&patcher, table, slot, (uintptr_t)hook);
    }
    patcher_finish(&patcher);
}

void adapter_rebind(const struct module *module, const char *name, const void *hook)
{
    struct dynamic_table table = adapter_module_table(module);
    rebind_among(&table, table.calls, table.call_count, name, hook);
    rebind_among(&table, table.relocations, table.relocation_count, name, hook);
}

void adapter_append_text(char *to, size_t size, const char *text)
{
    strncat(to, text, size - 1 - strlen(to));
}

__attribute__((noinline)) void adapter_clear_stale_stack(void)
{
    char stale[4096]; /* covers a collector's frames, down to the one that scans the stack */
    explicit_bzero(stale, sizeof stale);
}

/* After a longjmp it is stale, so it counts only while its frame looks the same. */
static THREAD_LOCAL struct {
    const struct call *call;
    uintptr_t pc;
} latest_unobserved;

/* The linker marks both ends of the section, which holds this one function. */
extern const char __start_shake_unobserved[] __attribute__((visibility("hidden")));
extern const char __stop_shake_unobserved[] __attribute__((visibility("hidden")));

__attribute__((noinline, section("shake_unobserved"))) void
adapter_unobserved(void (*function)(void *), void *argument)
{
    latest_unobserved.call = THIS_CALL();
    latest_unobserved.pc = latest_unobserved.call->pc;
    function(argument);
    latest_unobserved.call = NULL; /* this also keeps the frame, which is the mark */
}

bool adapters_is_just_beneath_unobserved(const struct call *call)
{
    enum {
        NEAR_BYTES = 512 /* a few frames of wrappers around malloc */
    };
    const struct call *latest = latest_unobserved.call;
    return (uintptr_t)latest - (uintptr_t)call - 1 < NEAR_BYTES &&
           latest->pc == latest_unobserved.pc && call_sp(latest) > call_sp(call);
}

bool adapters_is_unobserved(uintptr_t pc)
{
    return pc > (uintptr_t)__start_shake_unobserved && pc <= (uintptr_t)__stop_shake_unobserved;
}
