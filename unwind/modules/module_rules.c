/* Learns the rule for an address in a module's code. */
#include "module_rules.h"

#include "module_lookup.h"
#include "unwind/base/files.h"
#include "unwind/cfi/go_functions.h"
#include "unwind/cfi/instructions.h"
#include "unwind/cfi/interpreter.h"

/* makecontext makes a function's start the first return address, with only padding before it. */
static bool is_coroutine_entry(const struct module *module, uintptr_t address)
{
    struct fde fde;
    return module_find_loaded_fde(module, address, &fde) == LOOKUP_ABSENT &&
           module_find_loaded_fde(module, address + 1, &fde) == LOOKUP_FOUND;
}

/* 0 for any code but Go's. */
static unsigned go_flags_at(const struct module *module, const struct fde *fde, uintptr_t address)
{
    /* Go's linker writes this factor where C compilers write -8, which spares those the search. */
    enum {
        GO_DATA_ALIGNMENT = -4
    };
    if (fde->data_alignment != GO_DATA_ALIGNMENT)
        return 0;
    uintptr_t table = module_find_definition(module, "runtime.pclntab");
    const ElfW(Phdr) *segment = table ? module_segment_at(module, table) : NULL;
    if (!segment || !(segment->p_flags & PF_R))
        return 0;
    size_t size = module->bias + segment->p_vaddr + segment->p_memsz - table;
    struct module_data *data = module_data_of(module);
    if (!data->go_table)
        data->go_table = space_view(table, size);
    return go_function_flags(cursor_over(data->go_table, data->go_table ? size : 0),
                             address - module_find_definition(module, "runtime.text"));
}

static bool is_readable_code(const struct module *module, uintptr_t first, uintptr_t last)
{
    const ElfW(Phdr) *segment = module_segment_at(module, first);
    return segment && segment->p_flags & PF_R && segment == module_segment_at(module, last);
}

static struct rule learn_from_cfi(const struct module *module, uintptr_t address, bool follows_call)
{
    struct fde fde;
    enum lookup lookup = module_find_fde(module, address, &fde);
    if (lookup != LOOKUP_FOUND)
        return (struct rule){.kind = lookup == LOOKUP_DAMAGED ? RULE_DAMAGED : RULE_NO_CFI};
    size_t shortages = files_shortages();
    unsigned go_flags = go_flags_at(module, &fde, address);
    if (files_shortages() != shortages)
        return (struct rule){.kind = RULE_UNAVAILABLE};
    if (go_flags & GO_WRITES_SP)
        return (struct rule){.kind = RULE_STACK_SWITCH};
    /* A goroutine starts with a made-up return address. Go's other top frames, such as its signal
     * handler, have real callers. */
    if (go_flags & GO_TOP_FRAME && !follows_call &&
        address + 1 == fde.start + INSTRUCTION_ALIGNMENT)
        return (struct rule){.kind = RULE_OUTERMOST};
    struct rule rule = interpreter_learn(&fde, address);
    rule.sets_fp = HAS_LINK_REGISTER && follows_call && rule.fp_word == RECORD_WORDS &&
                   is_readable_code(module, fde.start, address) &&
                   code_sets_frame_pointer(fde.start, address + 1);
    return rule;
}

/* The loader's start-up code calls the libraries' constructors. Nothing called it, but it has no
 * CFI to say so. */
static bool is_loader_start(const struct module *module, uintptr_t address)
{
    enum {
        START_CODE_BYTES = 128
    };
    uintptr_t loader = space_auxiliary_value(AT_BASE), entry;
    return loader && module->bias == loader &&
           space_copy_probed(&entry, loader + offsetof(ElfW(Ehdr), e_entry), sizeof entry) &&
           address - module->bias - entry < START_CODE_BYTES;
}

struct rule module_learn_rule(const struct module *module, const ElfW(Phdr) * code_segment,
                              uintptr_t address)
{
    if ((!module->permanent || !space_is_own()) && !module_is_whole(module))
        return (struct rule){.kind = RULE_DAMAGED};
    uintptr_t start = module->bias + code_segment->p_vaddr;
    struct code_window code =
        code_segment->p_flags & PF_R
            ? code_window_within(address + 1, start, start + code_segment->p_filesz)
            : code_window_probed(address + 1);
    if (code_is_sigreturn(&code))
        return (struct rule){.kind = RULE_SIGNAL};

    bool follows_call = code_follows_call(&code);
    if (!follows_call && code_follows_padding(&code) && is_coroutine_entry(module, address))
        return (struct rule){.kind = RULE_ENTRY};
    size_t shortages = files_shortages();
    struct rule rule = learn_from_cfi(module, address, follows_call);
    if (rule.kind == RULE_NO_CFI && is_loader_start(module, address))
        rule.kind = RULE_OUTERMOST;
    rule.is_provisional = rule.kind == RULE_NO_CFI && files_shortages() != shortages;
    rule.follows_call = follows_call;
    return rule;
}
