/* The modules of another process or a core, found among its mappings. */
#include "mapped_modules.h"

#include "module_identity.h"
#include "unwind/base/array.h"
#include "unwind/space/maps.h"

#include <dwarf.h>

static struct module_data **modules;
static size_t module_count;

static bool read_segments(struct module_data *data, uintptr_t start)
{
    ElfW(Ehdr) header;
    if (!space_copy(&header, start, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_phentsize != sizeof *data->module.segments)
        return false;
    data->module.segment_count = header.e_phnum;
    size_t size = data->module.segment_count * sizeof *data->module.segments;
    return size && (data->module.segments = malloc(size)) &&
           space_copy(data->module.segments, start + header.e_phoff, size);
}

/* A program may also map an ELF file just to read it. Code that was moved to huge pages has lost
 * its file. */
static bool is_mapped_as_code(const ElfW(Phdr) * segment, uintptr_t bias)
{
    uintptr_t start = bias + segment->p_vaddr;
    const struct mapping *mapping = maps_find(&process_maps, start);
    return mapping && (mapping->is_executable ||
                       (mapping->lacks_permissions &&
                        mapping->offset + (start - mapping->start) == segment->p_offset));
}

/* Sets the bias and the end from the start. Returns false unless the file is loaded there. */
static bool measure(struct module_data *data)
{
    struct module *module = &data->module;
    bool has_code = false, has_bias = false;
    for (size_t i = 0; i < data->module.segment_count; i++) {
        const ElfW(Phdr) *segment = &data->module.segments[i];
        if (segment->p_type != PT_LOAD)
            continue;
        if (!has_bias)
            module->bias = module->start - (segment->p_vaddr - segment->p_offset);
        has_bias = true;
        uintptr_t end = module->bias + segment->p_vaddr + segment->p_memsz;
        module->end = end > module->end ? end : module->end;
        has_code |= segment->p_flags & PF_X && is_mapped_as_code(segment, module->bias);
    }
    return has_code && module->start < module->end;
}

static bool describe(struct module_data *data, const struct mapping *first)
{
    struct module *module = &data->module;
    *module = (struct module){.index = (uint32_t)module_count + 1,
                              .start = first->start,
                              .file.inode = first->inode,
                              .permanent = true};
    if (!read_segments(data, first->start) || !measure(data))
        return false;
    module->is_program =
        space_auxiliary_value(AT_PHDR) - module->start < module->end - module->start;
    data->file = (struct elf_tables){.module = module, .bias = module->bias};
    module_read_build_id(data, space_copy);
    return (module->path = data->loader_name = strdup(first->name)) != NULL;
}

/* Merely reading the mapping of a device can have effects. */
static bool may_start_module(const struct mapping *mapping)
{
    if (strncmp(mapping->name, "/dev/", strlen("/dev/")) == 0)
        return strncmp(mapping->name, "/dev/shm/", strlen("/dev/shm/")) == 0 && !mapping->offset;
    return (mapping->name[0] == '/' && !mapping->offset) || strcmp(mapping->name, "[vdso]") == 0;
}

void mapped_modules_list(void)
{
    uintptr_t covered = 0;
    for (size_t i = 0; i < process_maps.count && module_count + 1 < MODULE_LIMIT; i++) {
        const struct mapping *mapping = &process_maps.mappings[i];
        struct module_data *data =
            mapping->start >= covered && may_start_module(mapping) ? calloc(1, sizeof *data) : NULL;
        /* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers */
        if (data && describe(data, mapping) && ARRAY_APPEND(modules, module_count, data)) {
            covered = data->module.end;
        } else if (data) {
            free(data->loader_name);
            free(data->module.segments);
            free(data);
        }
    }
}

const struct module *mapped_module(size_t index)
{
    return index < module_count ? &modules[index]->module : NULL;
}

const struct module *mapped_modules_find(uintptr_t address)
{
    size_t low = 0;
    for (size_t high = module_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (modules[middle]->module.end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const struct module *module = mapped_module(low);
    return module && module->start <= address ? module : NULL;
}

/* The segment may hold a hundred megabytes of constants before its tables. gold puts .eh_frame
 * before its header, and the other linkers after it. */
static uintptr_t start_of_tables(uintptr_t header, uintptr_t segment_start)
{
    struct {
        uint8_t version, frames_encoding, unread[2];
        int32_t frames;
    } head;
    if (!space_copy(&head, header, sizeof head) ||
        head.frames_encoding != (DW_EH_PE_pcrel | DW_EH_PE_sdata4))
        return segment_start;
    uintptr_t frames = header + offsetof(typeof(head), frames) + (uintptr_t)(intptr_t)head.frames;
    return frames >= segment_start && frames < header ? frames : header;
}

void mapped_module_view_frames(struct module_data *data)
{
    uintptr_t bias = data->module.bias, header = 0;
    for (size_t i = 0; i < data->module.segment_count; i++)
        if (data->module.segments[i].p_type == PT_GNU_EH_FRAME)
            header = bias + data->module.segments[i].p_vaddr;
    const ElfW(Phdr) *segment = header ? module_segment_at(&data->module, header) : NULL;
    if (!segment)
        return;
    uintptr_t start = start_of_tables(header, bias + segment->p_vaddr);
    size_t size = bias + segment->p_vaddr + segment->p_filesz - start;
    const uint8_t *bytes = space_view(start, size);
    if (bytes)
        data->eh_frame = (struct frame_table){.bytes = bytes, .size = size, .address = start};
    data->eh_frame_header.offset = header - start;
}
