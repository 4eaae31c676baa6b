/* The address space in a core file, with the files that it had mapped. */
#include "core_space.h"

#include "auxiliary_vector.h"
#include "kernel_registers.h"
#include "unwind/base/files.h"

#include <stdlib.h>

static const struct core_space *core_of(const struct space *space)
{
    return (const struct core_space *)space;
}

static const struct core_file *file_of(const struct core_space *core, const struct mapping *mapping)
{
    size_t number = mapping ? core->files.of_mapping[mapping - core->layout.files] : 0;
    return number ? &core->files.files[number - 1] : NULL;
}

/* The bytes of the mapped file from `address` on, up to `end` at most. */
static struct cursor bytes_in_file(const struct core_space *core, uintptr_t address, uintptr_t end)
{
    const struct mapping *mapping = core_layout_file(&core->layout, address);
    const struct core_file *file = file_of(core, mapping);
    if (!file)
        return (struct cursor){0};
    struct cursor rest =
        cursor_after(cursor_after(file->bytes, mapping->offset), address - mapping->start);
    size_t size = (end < mapping->end ? end : mapping->end) - address;
    return cursor_left(&rest) > size ? cursor_take(&rest, size) : rest;
}

/* What is known from `address` on. A writer leaves out only pages that equal their file's, so the
 * file cannot stand in for those that were cut off; but its first page was kept only to identify
 * it. */
static struct cursor bytes_at(const struct core_space *core, uintptr_t address)
{
    const struct core_segment *segment = core_layout_segment_from(&core->layout, address);
    if (!segment || address < segment->start)
        return bytes_in_file(core, address, segment ? segment->start : UINTPTR_MAX);
    if (address - segment->start >= segment->promised_bytes)
        return bytes_in_file(core, address, segment->end);
    struct cursor kept = cursor_after(segment->bytes, address - segment->start);
    const struct mapping *mapping = core_layout_file(&core->layout, address);
    if (cursor_left(&kept) || !mapping || mapping->offset ||
        address - mapping->start >= MIN_PAGE_BYTES)
        return kept;
    uintptr_t page_end = mapping->start + MIN_PAGE_BYTES;
    return bytes_in_file(core, address, page_end < segment->end ? page_end : segment->end);
}

static bool read_memory(struct space *space, void *to, uintptr_t from, size_t size)
{
    for (size_t done = 0, count; done < size; done += count) {
        struct cursor bytes = bytes_at(core_of(space), data_address_of(from) + done);
        count = cursor_left(&bytes) < size - done ? cursor_left(&bytes) : size - done;
        if (count == 0)
            return false;
        memcpy((char *)to + done, bytes.at, count);
    }
    return true;
}

static uintptr_t auxiliary_value(struct space *space, unsigned long type)
{
    return auxiliary_vector_find(core_of(space)->layout.auxiliary_vector, type);
}

static struct mapping describe_file(const struct core_space *core, const struct mapping *listed)
{
    struct mapping mapping = *listed;
    const struct core_segment *segment = core_layout_segment(&core->layout, mapping.start);
    const struct core_file *file = file_of(core, listed);
    mapping.is_executable = segment && segment->is_executable;
    mapping.lacks_permissions = !segment;
    if (file) {
        mapping.name = file->path;
        mapping.inode = file->found.inode;
    }
    return mapping;
}

/* Merges the two lists. The kernel has a segment for each mapping, but gcore only for some. */
static bool list_mappings(struct space *space, struct maps *maps)
{
    const struct core_layout *layout = &core_of(space)->layout;
    *maps = (struct maps){
        .mappings = calloc(layout->file_count + layout->segment_count + 1, sizeof *maps->mappings)};
    uintptr_t vdso = auxiliary_value(space, AT_SYSINFO_EHDR), covered = 0;
    for (size_t f = 0, s = 0;
         maps->mappings && (f < layout->file_count || s < layout->segment_count);) {
        struct mapping next;
        if (s == layout->segment_count ||
            (f < layout->file_count && layout->files[f].start <= layout->segments[s].start)) {
            next = describe_file(core_of(space), &layout->files[f++]);
        } else {
            const struct core_segment *segment = &layout->segments[s++];
            next = (struct mapping){segment->start, segment->end,
                                    .name = segment->start == vdso ? "[vdso]" : "",
                                    .is_executable = segment->is_executable};
        }
        if (next.start >= covered) {
            maps->mappings[maps->count++] = next;
            covered = next.end;
        }
    }
    return maps->mappings != NULL;
}

static int open_file(struct space *space, const struct mapping *mapping)
{
    const struct core_space *core = core_of(space);
    const struct core_file *file = file_of(core, core_layout_file(&core->layout, mapping->start));
    return file && cursor_left(&file->bytes) ? file_open(file->path, &(struct stat){0}) : -1;
}

/* A handle is 1 + the thread's index. */
static void list_threads(struct space *space, thread_visitor *visit, void *context)
{
    for (size_t i = 0; i < core_of(space)->layout.thread_count; i++)
        visit(context, (pid_t)i + 1);
}

static bool look_at_thread(struct space *space, pid_t handle, struct thread_view *view)
{
    *view = core_of(space)->layout.threads[handle - 1];
    return true;
}

static uint64_t count_runs(struct space *space, pid_t handle)
{
    (void)space, (void)handle;
    return 0;
}

static const char *hold_thread(struct space *space, pid_t handle, struct thread_view *view)
{
    look_at_thread(space, handle, view);
    return NULL;
}

static void release_thread(struct space *space, pid_t handle)
{
    (void)space, (void)handle;
}

const char *core_space_open(struct core_space *core, struct cursor bytes, const char *program)
{
    *core = (struct core_space){.space = {read_memory, auxiliary_value, list_mappings, open_file,
                                          list_threads, look_at_thread, count_runs, hold_thread,
                                          release_thread, .folder = NULL}};
    const char *fault = core_layout_parse(&core->layout, bytes.at, cursor_left(&bytes));
    if (fault)
        return fault;
    if (!core_files_open(&core->files, &core->layout, program))
        return "needs more memory than there is";
    core->space.code_address_bits = ~core->layout.signature_bits;
    for (size_t i = 0; i < core->layout.thread_count; i++) {
        struct thread_view *view = &core->layout.threads[i];
        kernel_registers_complete(&core->space, view);
        view->state = view->is_blocked ? 'S' : 'R';
    }
    return NULL;
}

void core_space_close(struct core_space *core)
{
    core_files_close(&core->files);
    core_layout_free(&core->layout);
}
