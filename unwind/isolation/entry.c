/* The isolated library's table of functions, which pass each question on to the right parts. */
#include "isolated_library.h"

#include "unwind/base/counters.h"
#include "unwind/base/files.h"
#include "unwind/cfi/interpreter.h"
#include "unwind/jit/jit_sources.h"
#include "unwind/jit/perf_map.h"
#include "unwind/jit/stray_code.h"
#include "unwind/modules/loaded_objects.h"
#include "unwind/modules/mapped_modules.h"
#include "unwind/modules/module_file.h"
#include "unwind/modules/module_lookup.h"
#include "unwind/modules/module_rules.h"
#include "unwind/modules/startup_objects.h"
#include "unwind/space/maps.h"

#include <dlfcn.h>
#include <locale.h>
#include <stdio.h>

static bool start(const void *load_count)
{
    jit_sources_start(load_count);
    process_maps_refresh();
    if (space_is_own())
        startup_objects_settle();
    else
        mapped_modules_list();
    return interpreter_start();
}

static void enter_sandbox(void)
{
    process_maps_refresh();
    files_forbid();
    memory_enter_sandbox();
}

static const struct module *find_module(uintptr_t address)
{
    return modules_find(address, memory_copy_probed);
}

static struct rule learn_rule(const struct module *module, uintptr_t address)
{
    const ElfW(Phdr) *segment = module ? module_segment_at(module, address) : NULL;
    if (segment && segment->p_flags & PF_X)
        return module_learn_rule(module, segment, address);
    /* A module that could not be recorded must not pass for generated code. */
    struct dl_find_object found;
    if (!module && space_is_own() && _dl_find_object((void *)address, &found) == 0)
        return (struct rule){.kind = RULE_UNAVAILABLE};
    return stray_code_rule(address);
}

static void step(struct step *step)
{
    struct fde fde;
    struct jit_stamp stamp = {0};
    enum lookup lookup = LOOKUP_ABSENT;
    if (step->module)
        lookup = module_is_whole(step->module) ? module_find_fde(step->module, step->address, &fde)
                                               : LOOKUP_DAMAGED;
    else if (!(step->nothing_registered = jit_sources_are_idle()))
        lookup = jit_sources_find_fde(step->address, &fde, &step->jit_origin, &stamp);

    if (lookup == LOOKUP_FOUND)
        interpreter_step(&fde, step);
    else
        step->outcome = lookup == LOOKUP_DAMAGED ? STEP_DAMAGED : STEP_NO_CFI;

    if (step->shortcut && (step->module ? step->dex_pc != 0 : stamp.hash != 0)) {
        step->shortcut->stamp = stamp;
        step->shortcut->origin = step->module ? step->module->index : step->jit_origin;
        step->shortcut->rule =
            interpreter_learn_shortcut(&fde, step->address, &step->shortcut->dex_pointer);
    }
}

static size_t find_function(uintptr_t address, uintptr_t *start)
{
    const struct module *module = find_module(address);
    struct fde fde;
    if (!module || module_find_fde(module, address, &fde) != LOOKUP_FOUND)
        return 0;
    *start = fde.start;
    return fde.end - fde.start;
}

static uint32_t find_jit_origin(uintptr_t address)
{
    const struct jit_entry *entry = jit_sources_find_entry(address);
    return entry ? entry->origin : 0;
}

/* The entry that a frame was captured in, if it is still registered. */
static struct jit_entry *entry_of(const struct shake_frame *frame)
{
    struct jit_entry *entry = jit_sources_find_entry(frame_address(frame));
    return entry && entry->origin == frame->origin ? entry : NULL;
}

static bool find_generated_symbol(const struct shake_frame *frame, struct found_symbol *found)
{
    if (frame->origin) {
        struct jit_entry *entry = entry_of(frame);
        if (!entry)
            return false;
        if (elf_tables_find_symbol(&entry->tables, frame_address(frame), found))
            return true;
    }
    return frame->flags & SHAKE_FRAME_GENERATED && perf_map_find(frame_address(frame), found);
}

static bool name_frame(const struct module *module, const struct shake_frame *frame, char *name,
                       size_t size, uintptr_t *offset)
{
    struct found_symbol found;
    if (module ? !module_find_symbol(module, frame_address(frame), &found)
               : !find_generated_symbol(frame, &found))
        return false;
    snprintf(name, size, "%s", found.name);
    *offset = frame->pc - found.start;
    return true;
}

static size_t copy_jit_image(const struct shake_frame *frame, void *buffer, size_t size)
{
    const struct jit_entry *entry = entry_of(frame);
    if (!entry)
        return 0;
    if (entry->tables.image_size <= size)
        memcpy(buffer, entry->tables.image, entry->tables.image_size);
    return entry->tables.image_size;
}

/* Nothing is ever unloaded from this namespace, so its list is safe to follow. */
static bool is_isolated(const struct link_map *object)
{
    struct dl_find_object self;
    if (_dl_find_object(&counters, &self) != 0)
        return false;
    const struct link_map *each = self.dlfo_link_map;
    while (each && each != object)
        each = each->l_next;
    return each != NULL;
}

/* The kernel joins a module's zeroed data with any anonymous memory after it. */
static bool visit_mappings(mapping_visitor *visit, void *context)
{
    if (!process_maps_refresh())
        return false;
    for (size_t i = 0; i < process_maps.count; i++) {
        uintptr_t start = process_maps.mappings[i].start, end = process_maps.mappings[i].end;
        struct dl_find_object found;
        if (_dl_find_object((void *)start, &found) == 0) {
            uintptr_t module_end = page_round_up((uintptr_t)found.dlfo_map_end);
            uintptr_t split = module_end < end ? module_end : end;
            if (!is_isolated(found.dlfo_link_map))
                visit(context, start, split);
            start = split;
        }
        if (start < end)
            visit(context, start, end);
    }
    return true;
}

/* This libc started none of the threads, so the locale and character tables in its TLS may be null.
 * strtol and snprintf read them. */
static void adopt_thread(void)
{
    uselocale(LC_GLOBAL_LOCALE);
}

__attribute__((visibility("default"))) const struct isolated_library shake_isolated_library = {
    .note_loaded_object = startup_objects_note,
    .start = start,
    .adopt_thread = adopt_thread,
    .enter_sandbox = enter_sandbox,
    .find_module = find_module,
    .open_module = module_file_open,
    .learn_rule = learn_rule,
    .step = step,
    .find_jit_origin = find_jit_origin,
    .visit_mappings = visit_mappings,
    .stay_unlocked = memory_stay_unlocked,
    .frame_symbol = name_frame,
    .frame_jit_image = copy_jit_image,
    .find_loaded_symbol = loaded_objects_find_definition,
    .find_function = find_function,
    .find_definition = module_find_definition,
    .counters = &counters,
    .jit_watches = &jit_watches,
};
