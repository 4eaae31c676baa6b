/* Puts frames and modules into the site table. */
#include "frame_records.h"

#include "unwind/base/system_call.h"
#include "unwind/walk/frame_symbol.h"
#include "unwind/walk/stack_hash.h"

#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

enum {
    /* Copying takes about a millisecond per megabyte. */
    COPY_MAX_BYTES = 16 << 20,
    COPIES_MAX_BYTES = 96 << 20,
    RECENT_FRAMES = 1 << 13,
};

static uint64_t hash_text(const char *text, uint64_t seed)
{
    return XXH64(text, strlen(text), seed);
}

/* A file elsewhere may be gone when the command ends: suites build extensions in temporary
 * folders, and programs load plugins from memory. */
static bool is_installed(const struct module *module)
{
    static const char *const folders[] = {"/usr/", "/lib/", "/lib64/", "/bin/", "/sbin/", "["};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        if (strncmp(module->path, folders[i], strlen(folders[i])) == 0)
            return true;
    return false;
}

static void *allocate_copy(size_t size)
{
    struct site_table *table = agent.table;
    uint32_t room = table->size / 4 < COPIES_MAX_BYTES ? table->size / 4 : COPIES_MAX_BYTES;
    if (size == 0 || size > COPY_MAX_BYTES || table->copied_bytes + size > room)
        return NULL;
    table->copied_bytes += (uint32_t)size;
    return site_table_allocate(table, size);
}

static void copy_file(struct table_module *record, const struct module *module)
{
    int file = module_open(module);
    if (file < 0)
        return;
    struct stat status = {0};
    system_call(SYS_fstat, file, &status);
    void *copy = allocate_copy((size_t)status.st_size);
    if (copy && system_call(SYS_pread64, file, copy, status.st_size, 0) == status.st_size) {
        record->copy_size = (uint32_t)status.st_size;
        record->copy = site_table_ref(agent.table, copy);
    }
    system_call(SYS_close, file);
}

static struct table_module *record_module(const struct module *module)
{
    struct site_table *table = agent.table;
    struct table_module *record = site_table_find(table, &table->modules, module->identity);
    if (record || !(record = site_table_allocate(table, sizeof *record)))
        return record;
    record->key = module->identity;
    record->file = module->file;
    record->path = site_table_add_text(table, module->path);
    if (agent.orders.records_all && !is_installed(module))
        copy_file(record, module);
    return site_table_insert(table, &table->modules, record);
}

/* Addresses in the image are absolute, so it belongs to one process. */
static struct table_module *record_jit_image(const struct shake_frame *frame)
{
    struct site_table *table = agent.table;
    uint64_t key = adapter_mix(adapter_mix(0, (uint64_t)system_call(SYS_getpid)), frame->origin);
    struct table_module *record = site_table_find(table, &table->modules, key);
    if (record)
        return record;
    size_t size = frame_jit_image(frame, NULL, 0);
    void *copy = allocate_copy(size);
    if (!copy || frame_jit_image(frame, copy, size) != size ||
        !(record = site_table_allocate(table, sizeof *record)))
        return NULL;
    record->key = key;
    record->copy_size = (uint32_t)size;
    record->copy = site_table_ref(table, copy);
    return site_table_insert(table, &table->modules, record);
}

static const char *symbol_of(const struct shake_frame *frame, struct managed_name *scratch)
{
    uintptr_t offset;
    return frame_symbol(frame, scratch->file, sizeof scratch->file, &offset) ? scratch->file : "";
}

uint64_t frame_record_generated_key(const struct shake_frame *frame, struct managed_name *scratch)
{
    /* Generated code comes and goes at one address, so the name is part of the key. */
    uint64_t seed = adapter_mix(adapter_mix(frame->flags, frame->pc), frame->origin);
    return hash_text(symbol_of(frame, scratch), seed);
}

static table_ref find_or_add_native(const struct shake_frame *frame, uint64_t record_key,
                                    struct managed_name *scratch)
{
    struct site_table *table = agent.table;
    struct table_frame *record = site_table_find(table, &table->frames, record_key);
    if (record)
        return site_table_ref(table, record);
    if (!(record = site_table_allocate(table, sizeof *record)))
        return 0;

    const struct module *module = module_of_frame(frame);
    struct table_module *file = module          ? record_module(module)
                                : frame->origin ? record_jit_image(frame)
                                                : NULL;
    record->key = record_key;
    record->kind = module ? TABLE_FRAME_NATIVE : TABLE_FRAME_GENERATED;
    record->flags = frame->flags & RECORDED_FLAGS;
    record->address = frame->pc - (module ? module->bias : 0);
    record->module = file ? site_table_ref(table, file) : 0;
    if (!module || (!module->permanent && !is_installed(module) && file && !file->copy))
        record->function = site_table_add_text(table, symbol_of(frame, scratch));
    return site_table_ref(table, site_table_insert(table, &table->frames, record));
}

table_ref frame_record_native(const struct shake_frame *frame, uint64_t record_key,
                              struct managed_name *scratch)
{
    /* A few thousand frames make up most stacks, and this is quicker than the table's index. A
     * slot is released and acquired, as it passes a record on to threads that have not searched. */
    static _Atomic table_ref recent[RECENT_FRAMES];
    _Atomic table_ref *slot = &recent[record_key % RECENT_FRAMES];
    table_ref ref = *slot;
    const struct table_frame *record = site_table_at(agent.table, ref);
    if (!ref || record->key != record_key) {
        ref = find_or_add_native(frame, record_key, scratch);
        atomic_store_explicit(slot, ref, memory_order_release);
    }
    return ref;
}

table_ref frame_record_at(uintptr_t address, uint32_t flags, struct managed_name *scratch)
{
    const struct module *module = module_at(address);
    if (!module)
        return 0;
    struct shake_frame frame = {
        .pc = address, .flags = flags | SHAKE_FRAME_EXACT_PC, .origin = module->index};
    uint64_t key = frame_record_key(&frame, stack_hash_frame_key(&frame), scratch);
    return frame_record_native(&frame, key, scratch);
}

table_ref frame_record_managed(const struct managed_name *name)
{
    struct site_table *table = agent.table;
    uint64_t function_and_line = hash_text(name->function, name->line);
    uint64_t key = hash_text(name->file, ~function_and_line);
    struct table_frame *record = site_table_find(table, &table->frames, key);
    if (record)
        return site_table_ref(table, record);
    if (!(record = site_table_allocate(table, sizeof *record)))
        return 0;

    record->key = key;
    record->kind = TABLE_FRAME_MANAGED;
    record->id_part = hash_text(basename(name->file), function_and_line);
    record->function = site_table_add_text(table, name->function);
    record->file = site_table_add_text(table, name->file);
    record->line = name->line;
    return site_table_ref(table, site_table_insert(table, &table->frames, record));
}
