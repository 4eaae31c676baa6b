/* Adds files, lines and inlined calls to a snapshot. */
#include "source_naming.h"

#include "dump_json.h"
#include "unwind/base/memory.h"
#include "unwind/elf/elf_file.h"
#include "unwind/symbols/symbolizer.h"

#include <fcntl.h>
#include <glib.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

struct copy {
    struct snapshot *to;
    const struct snapshot *from;
    pid_t pid;
    bool hides_runtime;
    GHashTable *missing; /* the keys of files that could not be opened */
    /* These are keyed by references into `from`. */
    GHashTable *images; /* to symbolizers */
    GHashTable *frames; /* to an array of frames in `to`, more than one with inlined calls */
    GHashTable *stacks;
};

static snapshot_ref copy_text(const struct copy *copy, snapshot_ref text)
{
    return snapshot_intern_text(copy->to, snapshot_text(copy->from, text));
}

static struct symbolizer *open_module(const struct copy *copy, const struct snapshot_module *module)
{
    /* The path is as the process sees it, perhaps in a container. Its program may be deleted. */
    const char *path = snapshot_text(copy->from, module->path);
    g_autofree char *inside = g_strdup_printf("/proc/%d/root%s", copy->pid, path);
    g_autofree char *program = g_strdup_printf("/proc/%d/exe", copy->pid);
    const char *const ways[] = {inside, program};
    struct symbolizer *symbolizer = NULL;
    for (size_t i = 0; !symbolizer && i < G_N_ELEMENTS(ways); i++) {
        int file = g_file_test(ways[i], G_FILE_TEST_IS_REGULAR)
                       ? open(ways[i], O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                       : -1;
        symbolizer = symbolizer_open_descriptor(file, path, &module->file);
        if (file >= 0)
            close(file);
    }
    return symbolizer;
}

/* The processes of a tree share most of their files, so these stay open. */
static GHashTable *opened_files(void)
{
    static GHashTable *opened;
    return opened ?: (opened = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL));
}

static char *key_of(const struct file_identity *file, const char *path)
{
    return file->build_id_size ? g_base64_encode(file->build_id, file->build_id_size)
                               : g_strdup_printf("%" G_GUINT64_FORMAT " %s", file->inode, path);
}

static struct symbolizer *symbolizer_of_file(const struct copy *copy,
                                             const struct snapshot_module *module)
{
    g_autofree char *key = key_of(&module->file, snapshot_text(copy->from, module->path));
    struct symbolizer *symbolizer = g_hash_table_lookup(opened_files(), key);
    if (!symbolizer && !g_hash_table_contains(copy->missing, key)) {
        symbolizer = open_module(copy, module);
        g_hash_table_insert(symbolizer ? opened_files() : copy->missing, g_steal_pointer(&key),
                            symbolizer);
    }
    return symbolizer;
}

/* libc's debug file fills a dozen megabytes of heap, and faulting those in as small pages would add
 * a quarter to its time. This leaves the heap with room in huge ones. */
static void grow_heap(void)
{
    enum {
        ROOM_BYTES = 24 << 20
    };
    mallopt(M_MMAP_THRESHOLD, ROOM_BYTES + HUGE_PAGE_BYTES);
    mallopt(M_TRIM_THRESHOLD, 2 * ROOM_BYTES);
    char *room = malloc(ROOM_BYTES);
    if (room)
        madvise((void *)page_start((uintptr_t)room), ROOM_BYTES, MADV_HUGEPAGE);
    free(room);
}

void source_naming_prepare(const char *path)
{
    struct elf_file file;
    struct file_identity identity = {0};
    if (!elf_file_open(&file, path))
        return;
    struct build_id id = elf_file_build_id(&file);
    identity.build_id_size = (uint32_t)MIN(id.size, BUILD_ID_MAX);
    if (id.size)
        memcpy(identity.build_id, id.bytes, identity.build_id_size);
    elf_file_close(&file);
    g_autofree char *key = key_of(&identity, path);
    struct symbolizer *symbolizer = id.size && !g_hash_table_contains(opened_files(), key)
                                        ? symbolizer_open(path, &identity)
                                        : NULL;
    if (symbolizer) {
        grow_heap();
        symbolizer_lookup(symbolizer, 0, true, &(struct source_frame){0}, 1);
        g_hash_table_insert(opened_files(), g_steal_pointer(&key), symbolizer);
    }
}

static struct symbolizer *symbolizer_of(const struct copy *copy, snapshot_ref ref)
{
    struct snapshot_module module = snapshot_module(copy->from, ref);
    size_t size;
    const void *image = snapshot_bytes(copy->from, module.image, &size);
    if (!size)
        return module.path ? symbolizer_of_file(copy, &module) : NULL;
    void *symbolizer;
    if (!g_hash_table_lookup_extended(copy->images, GUINT_TO_POINTER(ref), NULL, &symbolizer)) {
        symbolizer = symbolizer_open_image(image, size);
        g_hash_table_insert(copy->images, GUINT_TO_POINTER(ref), symbolizer);
    }
    return symbolizer;
}

static snapshot_ref copy_module(const struct copy *copy, snapshot_ref ref)
{
    struct snapshot_module module = snapshot_module(copy->from, ref);
    module.path = copy_text(copy, module.path);
    module.image = 0;
    return module.path ? snapshot_intern(copy->to, &module, sizeof module) : 0;
}

void source_naming_apply(struct snapshot *snapshot, struct snapshot_frame *frame,
                         const struct source_frame *source)
{
    if (source->inlined) {
        frame->flags |= FRAME_INLINED;
        frame->symbol = 0;
    } else if (source->symbol) {
        frame->symbol = snapshot_intern_text(snapshot, source->symbol);
        frame->symbol_offset = source->symbol_offset;
    }
    frame->function =
        source->function ? snapshot_intern_text(snapshot, source->function) : frame->symbol;
    frame->file = snapshot_intern_text(snapshot, source->file);
    frame->line = source->line;
}

/* Generated code without a name is an interpreter's, or runs the managed frames beside it. */
static bool is_runtimes(const struct snapshot *snapshot, snapshot_ref ref)
{
    struct result_frame frame = dump_json_frame(snapshot, ref);
    snapshot_ref symbol = snapshot_frame(snapshot, ref).symbol;
    frame.function = snapshot_text(snapshot, symbol);
    return frame.kind == RESULT_FRAME_JIT
               ? !symbol
               : frame.kind == RESULT_FRAME_NATIVE && results_frame_is_runtimes(&frame);
}

static snapshot_ref name_frame(const struct copy *copy, snapshot_ref ref)
{
    struct snapshot_frame frame = snapshot_frame(copy->from, ref);
    struct source_frame sources[SYMBOLIZER_MAX_FRAMES];
    if (copy->hides_runtime && is_runtimes(copy->from, ref))
        frame.flags |= FRAME_HIDDEN;
    struct symbolizer *symbolizer =
        frame.flags & FRAME_HIDDEN ? NULL : symbolizer_of(copy, frame.module);
    size_t count = symbolizer_lookup(symbolizer, frame.address, frame.flags & FRAME_EXACT_PC,
                                     sources, G_N_ELEMENTS(sources));
    frame.module = copy_module(copy, frame.module);
    frame.symbol = copy_text(copy, frame.symbol);
    frame.function = copy_text(copy, frame.function);
    frame.file = copy_text(copy, frame.file);

    snapshot_ref frames[SYMBOLIZER_MAX_FRAMES];
    for (size_t i = 0; i < count; i++) {
        struct snapshot_frame named = frame;
        if (!(frame.flags & FRAME_MANAGED))
            source_naming_apply(copy->to, &named, &sources[i]);
        frames[i] = snapshot_intern(copy->to, &named, sizeof named);
    }
    return snapshot_intern(copy->to, frames, count * sizeof *frames);
}

static snapshot_ref once(const struct copy *copy, GHashTable *known, snapshot_ref ref,
                         snapshot_ref (*make)(const struct copy *copy, snapshot_ref ref))
{
    snapshot_ref made = GPOINTER_TO_UINT(g_hash_table_lookup(known, GUINT_TO_POINTER(ref)));
    if (!made) {
        made = make(copy, ref);
        g_hash_table_insert(known, GUINT_TO_POINTER(ref), GUINT_TO_POINTER(made));
    }
    return made;
}

static snapshot_ref name_stack(const struct copy *copy, snapshot_ref ref)
{
    struct snapshot_stack stack = snapshot_stack(copy->from, ref);
    size_t depth, count;
    const snapshot_ref *frames = snapshot_frames(copy->from, stack.frames, &depth);
    g_autoptr(GArray) named = g_array_new(FALSE, FALSE, sizeof(snapshot_ref));
    for (size_t i = 0; i < depth; i++) {
        snapshot_ref calls = once(copy, copy->frames, frames[i], name_frame);
        const snapshot_ref *parts = snapshot_frames(copy->to, calls, &count);
        g_array_append_vals(named, parts, (guint)count);
    }
    stack.frames = snapshot_intern(copy->to, named->data, named->len * sizeof(snapshot_ref));
    stack.end = copy_text(copy, stack.end);
    stack.lock_kind = copy_text(copy, stack.lock_kind);
    stack.global_lock = copy_text(copy, stack.global_lock);
    stack.obstacle = copy_text(copy, stack.obstacle);
    return snapshot_intern(copy->to, &stack, sizeof stack);
}

void source_naming_copy(struct snapshot *named, const struct snapshot *received, pid_t pid,
                        bool hides_runtime)
{
    g_autoptr(GHashTable) missing = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) images =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)symbolizer_close);
    g_autoptr(GHashTable) frames = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) stacks = g_hash_table_new(NULL, NULL);
    struct copy copy = {named, received, pid, hides_runtime, missing, images, frames, stacks};

    named->header = received->header;
    named->header.command_line = copy_text(&copy, received->header.command_line);
    named->header.remark = copy_text(&copy, received->header.remark);
    for (size_t i = 0; i < snapshot_thread_count(received); i++) {
        struct snapshot_thread thread = snapshot_threads(received)[i];
        thread.name = copy_text(&copy, thread.name);
        thread.managed_name = copy_text(&copy, thread.managed_name);
        thread.stack = once(&copy, stacks, thread.stack, name_stack);
        buffer_add(&named->threads, &thread, sizeof thread);
    }
}
