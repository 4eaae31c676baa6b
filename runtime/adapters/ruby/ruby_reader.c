/* Ruby in another process or a core.
 *
 * The agent learns the threads and the methods' names as Ruby starts. From outside they lie behind
 * two variables that Ruby does not export, so its data is searched for words that lead to them. */
#include "ruby_frames.h"
#include "ruby_stack.h"
#include "ruby_threads.h"
#include "ruby_values.h"

/* Offsets in bytes. */
enum {
    VM_OBJECT = 0,
    VM_MAIN_THREAD = 40,
    THREAD_VM = 32,
};

/* ruby_global_symbols.ids is an array of arrays, with a String and a Symbol for each serial number.
 */
enum {
    IDS_PER_ARRAY = 512,
    ITEMS_PER_ID = 2,
    ID_SCOPE_BITS = 4,
    OPERATOR_LIMIT = 256, /* an operator's id is its serial number */
    PIECE_WORDS = 512,
};

static uintptr_t ids_variable;

static struct runtime_text name_among(ruby_value ids, ruby_id id)
{
    size_t serial = id < OPERATOR_LIMIT ? id : id >> ID_SCOPE_BITS;
    ruby_value array = ruby_array_item(ACCESS_CHECKED, ids, serial / IDS_PER_ARRAY);
    return ruby_text_of(ACCESS_CHECKED, ruby_array_item(ACCESS_CHECKED, array,
                                                        serial % IDS_PER_ARRAY * ITEMS_PER_ID));
}

static struct runtime_text method_name(ruby_id id)
{
    return name_among(runtime_word(ACCESS_CHECKED, ids_variable), id);
}

static bool is_table_of_ids(ruby_value ids)
{
    for (const char *sign = "+-*/"; *sign; sign++) {
        char name[3];
        runtime_copy_text(ACCESS_CHECKED, name, sizeof name, name_among(ids, (ruby_id)*sign));
        if (name[0] != *sign || name[1])
            return false;
    }
    return true;
}

static bool is_vm(uintptr_t vm)
{
    if (ruby_struct_of(runtime_field(ACCESS_CHECKED, vm, VM_OBJECT)) != vm)
        return false;
    uintptr_t thread = runtime_field(ACCESS_CHECKED, vm, VM_MAIN_THREAD);
    return runtime_field(ACCESS_CHECKED, thread, THREAD_VM) == vm && ruby_threads_find(thread);
}

static void search(uintptr_t start, uintptr_t end, bool *has_vm)
{
    uintptr_t piece[PIECE_WORDS];
    for (uintptr_t at = min_page_start(start); at < end && !(*has_vm && ids_variable);
         at += sizeof piece) {
        size_t count = runtime_read(ACCESS_CHECKED, piece, at, sizeof piece) ? PIECE_WORDS : 0;
        for (size_t i = 0; i < count; i++) {
            uintptr_t word = piece[i];
            if (word < MIN_PAGE_BYTES || word % sizeof word ||
                adapter_module_holds(ruby.module, word))
                continue;
            if (!ids_variable && is_table_of_ids(word))
                ids_variable = at + i * sizeof word;
            *has_vm = *has_vm || is_vm(word);
        }
    }
}

static const char *attach(const struct module *runtime)
{
    const char *refusal = ruby_api_load(runtime);
    if (refusal)
        return refusal;
    ruby_method_namer = method_name;
    struct dynamic_table table = adapter_module_table(runtime);
    bool has_vm = false;
    for (const Elf64_Phdr *segment = table.segments; segment < table.segments + table.segment_count;
         segment++)
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            search(table.bias + segment->p_vaddr, table.bias + segment->p_vaddr + segment->p_memsz,
                   &has_vm);
    return has_vm ? NULL : "its VM is not running, or is laid out in an unknown way";
}

const struct adapter ruby_reader = {
    .name = "Ruby",
    .marker = "ruby_setup",
    .attach = attach,
    .dump_thread = ruby_frames_dump,
    .describe_thread = ruby_describe_thread,
};
